import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { dag } from "dagwire";
import { expect, onTestFinished, test } from "vitest";
import { cleanEnv, folderWith, MAIN } from "../cli/support.js";
import { connect } from "./support.js";

const empty = dag("empty", {}, (d) => void d.task("nothing"));

test.each([
  ["refuses", (response) => response.writeHead(401).end()],
  ["is overloaded", (response) => response.writeHead(503, { "retry-after": "300" }).end()],
  ["never answers", () => {}],
])("a collector that %s is logged, and the server stops cleanly without waiting for it", async (_, answer) => {
  const collector = createServer((_, response) => answer(response));
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void collector.close().closeAllConnections());
  const env = {
    ...cleanEnv,
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    // Far longer than this test may take.
    OTEL_EXPORTER_OTLP_TIMEOUT: "600000",
    OTEL_BSP_EXPORT_TIMEOUT: "600000",
  };
  const server = spawn(process.execPath, [MAIN, "server", "--port", "0", "--data", folderWith()], { env });
  onTestFinished(() => void server.kill("SIGKILL"));
  const [, url, token] = /(http:\S+?)\/#token=(\S+)/.exec(await once(server.stdout, "data"));
  const client = connect(url, token);
  await client.dags.register(empty);
  await client.runs.wait(await client.runs.trigger(empty));

  server.kill("SIGTERM");
  expect(await Promise.all([text(server.stderr), once(server, "exit")])).toEqual([
    expect.stringContaining("OTLP collector"),
    [0, null],
  ]);
});
