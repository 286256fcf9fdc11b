import { beforeAll, describe, expect, test } from "vitest";
import { type Cluster, createCluster } from "../support/cluster.js";
import { createDatabase, dialects } from "../support/databases.js";
import { hostLoads, LOADS } from "./loads.js";

/** A quarter of the documented 512 MB, so that loads of a modest size would fill it. `npm run bench` has ten times these. */
const HEAP_MB = 128;

describe.each(dialects)(`with a heap of ${HEAP_MB} MB, a server on %s bears`, (dialect) => {
  let cluster: Cluster;
  let client: unknown;
  beforeAll(async () => {
    const database = await createDatabase(dialect);
    const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}` };
    cluster = await createCluster({ databaseUrl: database.options.databaseUrl, dags: "", env });
    await cluster.servers[0].start();
    const connection = await cluster.addClient({ retryForMs: 60_000 });
    client = connection.client;
    const worker = await hostLoads(connection.links[0].url, cluster.token);
    return () => worker.stop({ grace: "0s" }).then(cluster.remove).then(database.drop);
  });

  // The last two are quick at their full size.
  test.each(Object.keys(LOADS).map((name, index) => [name, index < 4 ? 0.3 : 1]))(
    "%s, at %d times its size",
    { timeout: 180_000 },
    async (name, scale) => {
      const [server] = cluster.servers;
      await LOADS[name](client, scale, () => server.end("SIGKILL").then(() => server.start()));
      expect(server.crashes, server.output).toBe(0);
    },
  );
});
