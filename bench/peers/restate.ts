// Restate at its fastest here: one partition, and the steps in the service's process. Its server journals each result
// and syncs its log. This runs in a network namespace of its own, so the default ports are free.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { connect, createServer } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Context, createEndpointHandler, RestatePromise, service } from "@restatedev/restate-sdk";
import { compete, submitMany } from "../support/contestant.js";
import { range, SIZES } from "../support/sizes.js";

const SERVICE_PORT = 9080;

/** A handler of layers, each of which starts when the one before it has ended. */
const layered = (widths: number[]) => async (context: Context) => {
  const step = (value: number): RestatePromise<number> => context.run(async () => value + 1);
  for (const width of widths) await (width === 1 ? step(0) : RestatePromise.all(range(width).map(step)));
};
const handlers = {
  chain: layered(Array(SIZES.chain).fill(1)),
  fan: layered([SIZES.fan, 1]),
  small: layered([3, 1, 1]),
};
createServer(createEndpointHandler({ services: [service({ name: "jobs", handlers })], logger() {} })).listen(
  SERVICE_PORT,
  "127.0.0.1",
);

const program = new URL(
  `node_modules/@restatedev/restate-server-linux-${process.arch}/bin/restate-server`,
  import.meta.url,
);
const server = spawn(fileURLToPath(program), {
  stdio: "ignore",
  env: {
    RESTATE_BASE_DIR: mkdtempSync(join(tmpdir(), "restate-")),
    RESTATE_BIND_IP: "127.0.0.1",
    RESTATE_ADVERTISED_HOST: "127.0.0.1",
    RESTATE_DEFAULT_NUM_PARTITIONS: "1",
    RESTATE_DISABLE_TELEMETRY: "true",
    RESTATE_LOG_FILTER: "error",
  },
});
process.on("exit", () => server.kill("SIGKILL"));

const deployment = {
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ uri: `http://127.0.0.1:${SERVICE_PORT}` }),
};
for (
  let tries = 0;
  !(await fetch("http://127.0.0.1:9070/deployments", deployment).catch(() => undefined))?.ok;
  tries++
) {
  if (tries === 100) throw new Error("Restate did not start.");
  await setTimeout(300);
}
// Its ingress learns of the service a little later.
await setTimeout(3_000);

const ingress = connect("http://127.0.0.1:8080");
async function call(name: keyof typeof handlers): Promise<void> {
  const request = ingress
    .request({ ":method": "POST", ":path": `/jobs/${name}` })
    .resume()
    .end();
  const [{ ":status": status }] = await once(request, "response");
  if (status !== 200) throw new Error(`Restate answered ${name} with ${status}.`);
}

compete(
  {
    chain: () => call("chain"),
    fan: () => call("fan"),
    // One call both submits a run and waits for it, so its callers need no acknowledgement first.
    many: () => submitMany(async () => ({ ended: call("small") })),
  },
  async () => ingress.destroy(),
);
