import { dirname, relative, resolve } from "node:path";
import { type AirflowRequest, answerWith, type Channel, checking } from "../../operators/python/airflow-messages.js";
import { secretsHandlers } from "../../operators/python/airflow-secrets.js";
import type { PythonProcess } from "../../operators/python/process.js";
import type { LoadedFile, Surroundings } from "../description.js";

/** Airflow's own limit, `dagbag_import_timeout`, comes first. This one is for a file that cannot be interrupted. */
const LOAD_TIMEOUT_MS = 300_000;

export interface FileSource {
  /** The DAG's file and the dags folder, in the copy of a run's version. */
  file: string;
  folder: string;
  liveFolder: string;
}

export function withinLoadTime<Value>(python: PythonProcess, work: Promise<Value>): Promise<Value> {
  const timer = setTimeout(() => python.signal("SIGKILL"), LOAD_TIMEOUT_MS);
  return work.finally(() => clearTimeout(timer));
}

/** Has a new process load a file. While it loads, it can read variables and connections. */
export async function loadFile(
  python: PythonProcess,
  { file, folder, liveFolder }: FileSource,
  { plugins }: Surroundings,
  channel: Channel,
  toRun: boolean,
): Promise<LoadedFile> {
  let asked = false;
  const answer = answerWith(secretsHandlers(checking(channel)));
  python.answer = (message: AirflowRequest) => {
    asked = true;
    return answer(message);
  };
  const copies = { [plugins]: resolve(folder, relative(liveFolder, plugins)), [liveFolder]: folder };
  // For a project's include/ and the like.
  const around = { [dirname(liveFolder)]: dirname(folder) };
  await python.ready;
  const loading = python.call<string>("dagwire_loading", "load", {
    file,
    folder: liveFolder,
    copies,
    around,
    to_run: toRun,
  });
  const loaded: LoadedFile = JSON.parse(await withinLoadTime(python, loading));
  return { ...loaded, looksOutside: loaded.looksOutside || asked };
}
