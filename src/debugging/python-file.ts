// One of Airflow's DAG files, loaded and run as a worker would, but from where it lies.
import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { DagwireError, type Json, type TaskRequest } from "../../sdk/contract/index.js";
import type { Dag } from "../../sdk/task/dag.js";
import type { AttemptReporter, Execution, Job } from "../../sdk/worker/executor.js";
import { KnownAssets } from "../airflow/assets.js";
import { Interpreter } from "../airflow/interpreter.js";
import { Loader } from "../airflow/loading/loader.js";
import { PythonJob } from "../airflow/running/job.js";
import { type DagSource, Parents, type Prepared, type Taker } from "../airflow/running/parents.js";
import { runTask } from "../airflow/running/task.js";
import { Watchdog } from "../runner/supervision/watchdog.js";
import { sharePythonModules } from "./python-debugger.js";

export interface PythonFile {
  /** Their code stays in Python. */
  dags: Dag[];
  start(job: Job, reporter: AttemptReporter): Execution;
  close(): Promise<void>;
}

class RestrainedParents extends Parents {
  renderOnly = true;

  override async take(source: DagSource, taker: Taker): Promise<Prepared> {
    const prepared = await super.take(source, taker);
    taker.adopt(prepared.python);
    await prepared.python.ready;
    await prepared.python.call("dagwire_trial", "restrain", { render_only: this.renderOnly });
    return prepared;
  }
}

export async function openPythonFile(
  path: string,
  { renderOnly, variables }: { renderOnly: boolean; variables: Record<string, string> },
): Promise<PythonFile> {
  const file = realpathSync(path);
  // Its imports start from the dags folder.
  const folder = /^.*\/dags(?=\/)/.exec(file)?.[0] ?? dirname(file);
  sharePythonModules();
  const watchdog = new Watchdog();
  const [interpreter, assets] = [new Interpreter(folder, watchdog), new KnownAssets()];
  const close = (): Promise<void> => interpreter.close().finally(() => watchdog.close());
  const lookUp = async (request: TaskRequest): Promise<Json> =>
    request.op === "variableGet" && Object.hasOwn(variables, request.key)
      ? { value: variables[request.key] as string, secret: false }
      : null;
  const found = await new Loader({ interpreter: () => interpreter, assets, lookUp }).inspect(folder, file);
  if ("error" in found) {
    await close();
    throw new DagwireError("INVALID_DAG", `${path}: ${found.error}`);
  }
  const parents = Object.assign(new RestrainedParents(interpreter, assets), { renderOnly });
  const source = { file, folder, liveFolder: folder, digest: "" };
  const code = { tasks: new Map(), alerts: [] };
  return {
    dags: found.dags.map(({ manifest, builtAt }) => ({ id: manifest.id, manifest, builtAt, code, children: [] })),
    start(job, reporter) {
      const work = new PythonJob(job, reporter, source, { interpreter, parents, assets });
      void work.perform(runTask);
      return work;
    },
    close,
  };
}
