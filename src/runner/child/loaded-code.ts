// The versions' code that a task process has loaded.
import { join } from "node:path";
import * as dagwire from "../../../sdk/index.js";
import * as operators from "../../../sdk/operators/index.js";
import type { Dag } from "../../../sdk/task/dag.js";
import type { OperatorCall } from "../../../sdk/task/operator-runtime.js";
import type { AttemptHost } from "../../../sdk/worker/execute.js";
import { withSubDags } from "../../../sdk/worker/hosted.js";
import { operatorRuntime } from "../../operators/index.js";
import { describeLoadError, exportedDags } from "../loading/dag-file.js";
import { Linker } from "../loading/linker.js";
import type { DagSource } from "../messages.js";
import { type Owner, owners } from "./attribution.js";
import { keepEnvironment } from "./process-state.js";
import { StoredModules } from "./stored-modules.js";

const modules = new StoredModules();
// The build joins these with the process's own code into one file, which loads sooner.
const linker = new Linker(modules, { dagwire, "dagwire/operators": operators });
/** By digest. */
const loaded = new Map<string, { source: DagSource; dags: Map<string, Dag> }>();
const loading = new Map<string, Promise<void>>();

/** Rejects with the message for the tasks that need the code. `owner` answers for the file's top level. */
export function load(source: DagSource, owner: Owner): Promise<void> {
  const evaluate = async (): Promise<void> => {
    const exports = await owners.run(owner, () => linker.import(modules.add(source)));
    loaded.set(source.digest, { source, dags: withSubDags(exportedDags(exports)) });
    keepEnvironment();
  };
  const done = evaluate().catch((error) =>
    Promise.reject(`${source.index.file} failed to load in the task's process: ${describeLoadError(error)}`),
  );
  loading.set(source.digest, done);
  return done;
}

/** Undefined if there is nothing to wait for. */
export function whenLoaded(digest: string | undefined): Promise<void> | undefined {
  return digest === undefined || loaded.has(digest) ? undefined : loading.get(digest);
}

/** `extras` are added to what an operator is called with. */
export function hostOf(
  digest: string | undefined,
  dagId: string,
  extras: Partial<OperatorCall>,
): Omit<AttemptHost, "clock"> {
  const { source, dags } = loaded.get(digest ?? "") ?? {};
  const copy = source && {
    folder: source.folder,
    file: join(source.folder, source.index.file),
    origin: source.index.origin.folder,
  };
  return {
    dag: dags?.get(dagId),
    file: source && join(source.liveFolder, source.index.file),
    dagsFolder: source?.liveFolder,
    operators: {
      kinds: operatorRuntime.kinds,
      execute: (call) => operatorRuntime.execute({ ...call, ...extras, copy }),
    },
  };
}
