import { join } from "node:path";
import { createClient } from "dagwire";
import { startTestServer } from "../../support/server.js";
import { python } from "../support/python.js";
import { until } from "../support/real-airflow.js";
import { type Outcomes, outcomesOf } from "./outcomes.js";
import { LOGICAL_DATE, type Project } from "./project.js";

const CAUSES = { SCHEDULED: "scheduled", ASSET: "asset_triggered" };

/** `expected` are the DAGs that Airflow ran. Those that do not load here are then missing from the outcomes. */
export async function runOnDagwire({ home, plan }: Project, expected: string[]): Promise<Outcomes> {
  Object.assign(process.env, plan.env, { DAGWIRE_PYTHON: python });
  const server = await startTestServer({ dags: join(home, "dags") });
  const client = createClient(server);
  try {
    const loaded = async () => (await client.dags.list().toArray()).map(({ id }) => id);
    const haveLoaded = () => loaded().then((ids) => expected.every((id) => ids.includes(id)));
    await until("the DAGs", 60_000, haveLoaded).catch(async () =>
      console.warn(await client.dags.importErrors().toArray()),
    );
    const ids = (await loaded()).filter((id) => !plan.leftOut?.[id]);
    for (const id of ids) await client.dags.unpause(id);
    for (const id of ids.filter((id) => !plan.untriggered?.includes(id))) {
      await client.runs.trigger(id, { logicalDate: LOGICAL_DATE, params: plan.params?.[id] });
    }
    let count = 0;
    const runs = await until("the runs", 200_000, async () => {
      const all = await client.runs.list().toArray();
      const before = count;
      count = all.every(({ endedAt }) => endedAt) ? all.length : -1;
      return count === before && count >= 0 ? all : undefined;
    });
    const tasks = (await client.tasks.list().toArray()).map((task) => ({ ...task, run: task.runId }));
    const xcoms = [];
    for await (const { key, taskInstance: task } of client.xcoms.list()) {
      xcoms.push({ ...task, key, run: task.runId, value: (await client.xcoms.get(task, { key }))?.value });
    }
    const described = runs.map(({ id, dagId, type, state, interval }) => ({
      ...{ id, dagId, state, ...interval },
      type: CAUSES[type] ?? "manual",
    }));
    return outcomesOf({ runs: described, tasks, xcoms }, plan);
  } finally {
    await client.close();
    await server.stop();
  }
}
