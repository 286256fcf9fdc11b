// Triggers a Python DAG, with its id, params and task ids checked by the compiler. Reads DAGWIRE_URL and DAGWIRE_TOKEN.
import { createClient } from "dagwire";
import type { Dags } from "./dags.generated.js";

const client = createClient<Dags>();
try {
  await client.dags.unpause("train_models");
  const run = await client.runs.trigger("train_models", { params: { threshold: 0 } });
  const { state } = await client.runs.wait(run);
  const accurate = await client.tasks.get({ runId: run.id, taskId: "accurate" });
  console.log(
    `The run ended as ${state}: the best model is ${accurate?.state === "SUCCESS" ? "accurate" : "inaccurate"}.`,
  );
} finally {
  await client.close();
}
