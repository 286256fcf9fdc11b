import { join } from "node:path";
import { dag } from "dagwire";
import { loadKeys } from "#src/secrets/key-file.js";
import { Batch, openStore, toRow } from "#src/store/index.js";
import { Pieces } from "#src/store/pieces.js";
import { until } from "../support/cluster.js";
import { startTestServer } from "../support/server.js";

export const source = dag("source", {}, (d) => d.task("make", { run: () => 1 }));

/** A server with one run that has ended, and a way to write rows into its store while it is stopped. */
export async function startWithRun(dialect) {
  const server = await startTestServer({ dialect, dags: [source] });
  const { data } = await server.gql(`mutation { runTrigger(dagId: "source") { run { id } } }`);
  const runId = data.runTrigger.run.id;
  await until("the run's end", async () => (await server.gql(`{ run(id: "${runId}") { endedAt } }`)).data.run.endedAt);

  const write = async (fill) => {
    const { databaseUrl } = server.settings;
    const store = await openStore({ databaseUrl, file: join(server.data, "dagwire.db") });
    try {
      await store.acquireLease();
      const batch = new Batch();
      const pieces = new Pieces(store, (await loadKeys({}, server.data)).keys);
      const run = toRow("run", await store.reads.run.findFirst());
      const task = toRow("taskInstance", await store.reads.taskInstance.findFirst());
      await fill({ store, batch, pieces, run, task });
      await store.commit(batch);
      await store.releaseLease();
    } finally {
      await store.close();
    }
  };
  return { server, runId, write };
}
