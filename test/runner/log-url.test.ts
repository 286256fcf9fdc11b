import { createClient } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer, type TestServer } from "../support/server.js";
import { dagFile, testCommand, testProject } from "./project.js";

const FILES = {
  "link.ts": dagFile("link", 'run: bash("echo {{ ti.log_url }}")', 'import { bash } from "dagwire/operators";'),
};

async function linkFrom(server: TestServer) {
  const client = createClient(server);
  const run = await client.runs.wait(await client.runs.trigger("link")).finally(() => client.close());
  return String(run.result).replace(run.id, "ID");
}

test("a server's own worker links to the port that the server listens on", async () => {
  const server = await startTestServer({ dags: testProject(FILES).dags });
  onTestFinished(server.stop);
  expect(await linkFrom(server)).toBe(`${server.url}/runs/ID?task=t`);
});

test.each([
  ["its first server, without credentials or the API's path", ""],
  ["DAGWIRE_PUBLIC_URL", "https://dagwire.example.com"],
])("a separate worker links to %s", async (_, publicUrl) => {
  const server = await startTestServer();
  onTestFinished(server.stop);
  const urls = `${server.url.replace("http://", "ws://me:word@")}/graphql, ${server.url}/other`;
  const worker = testCommand(testProject(FILES), ["worker", "--dags", "dags", "--url", urls], {
    DAGWIRE_TOKEN: server.token,
    DAGWIRE_PUBLIC_URL: publicUrl,
  });
  await worker.printed(/The worker is ready/);
  expect(await linkFrom(server)).toBe(`${publicUrl || server.url}/runs/ID?task=t`);
});
