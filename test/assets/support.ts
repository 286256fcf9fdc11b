import { createClient, type Dag, startWorker } from "dagwire";
import { expect, onTestFinished } from "vitest";
import type { Dialect } from "../support/databases.js";
import { startTestServer } from "../support/server.js";

export const patience = { timeout: 30_000 };

/** A server, and a worker that hosts the DAGs, for the length of the test. */
export async function host(dags: Dag[], dialect: Dialect = "sqlite") {
  const server = await startTestServer({ dialect, logLevel: "silent" });
  onTestFinished(() => server.stop());
  const { url, token } = server;
  const client = createClient({ url, token });
  onTestFinished(() => client.close());
  const worker = await startWorker({ url, token, dags });
  onTestFinished(() => worker.stop());
  const runsOf = async (dagId: string) => (await client.runs.list({ dagIds: [dagId] }).toArray()).reverse();
  return {
    server,
    client,
    runsOf,
    run: async (dagId: string, logicalDate?: string) =>
      client.runs.wait(await client.runs.trigger(dagId, { logicalDate })),
    /** Waits for the DAG to have this many runs, and gives them once they have ended, oldest first. */
    async ended(dagId: string, count: number) {
      await expect.poll(() => runsOf(dagId), patience).toHaveLength(count);
      return Promise.all((await runsOf(dagId)).map((run) => client.runs.wait(run)));
    },
  };
}
