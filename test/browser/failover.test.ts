import { once } from "node:events";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import { createServer } from "node:tls";
import { onTestFinished, test } from "vitest";
import { HELD, startHeld } from "../failover/support.js";
import { makeAuthority } from "../operators/network.js";
import { testProject } from "../runner/project.js";
import { createCluster } from "../support/cluster.js";
import { startPostgres } from "../support/postgres.js";
import { button, link, region, setUpBrowser, shows } from "./support.js";

const openPage = setUpBrowser();
const { tls } = makeAuthority();

/** Ends TLS on loopback, and passes each connection to the port that is current when it is made. */
async function startTlsProxy(target: () => number | undefined) {
  const proxy = createServer(tls, (socket) => {
    const port = target();
    if (port) pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
    else socket.destroy();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return `https://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
}

test("behind a TLS proxy, an open log and its run carry on through a takeover on PostgreSQL", async () => {
  const postgres = await startPostgres({ fsync: "off" });
  onTestFinished(postgres.stop);
  const cluster = await createCluster({ databaseUrl: postgres.url, dags: testProject({ "held.ts": HELD }).dags });
  onTestFinished(cluster.remove);
  await cluster.start(1);
  const task = await startHeld(cluster, (await cluster.addClient()).client);
  let leader = await cluster.leader();
  const url = await startTlsProxy(() => leader.port);
  const page = await openPage(`${url}/runs/${task.id}?task=t#token=${cluster.token}`, {
    tolerated: /WebSocket connection .* failed/,
  });
  await shows(region(page, "Log"), "before");

  await leader.end("SIGKILL");
  await shows(page.getByRole("alert"), "Disconnected");
  leader = await cluster.leader();
  await task.finish();
  await shows(region(page, "Log"), /^1 [\d: ]*before 2 [\d: ]*after$/);
  await shows(link(region(page, "Graph"), /^t /), "Success");
  await button(page, "Clear task").click();
  await button(page, "Clear and run again").click();
  await shows(page.getByRole("status"), "1 task instance changed");
});
