// The types whose test needs a service of its own are tested beside that service.
import { expect, onTestFinished, test } from "vitest";
import { clientFor } from "../client/support.js";
import { startTestServer } from "../support/server.js";
import { folderWith, serve } from "./support.js";

test("a Slack webhook passes its test while it lives, under each name of its type, and is sent no message", async () => {
  const server = await startTestServer({ dags: folderWith().folder });
  onTestFinished(() => server.stop());
  const client = clientFor(server);
  const slack = await serve((response, { url }) =>
    url === "/live" ? response.writeHead(400).end("no_text") : response.writeHead(404).end("no_service"),
  );
  const check = async (type: string, path: string) => {
    await client.connections.set("chat", { type, password: slack.url + path });
    return client.connections.test("chat");
  };
  for (const type of ["slackwebhook", "slack_webhook", "slack"])
    expect(await check(type, "/live")).toMatchObject({ ok: true });
  expect(await check("slack", "/revoked")).toEqual({ ok: false, message: expect.stringContaining("revoked or") });
  expect(slack.requests.map(({ body }) => body)).toEqual(["{}", "{}", "{}", "{}"]);
});
