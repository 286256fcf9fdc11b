// The versions' code that a task process has loaded.
import { join } from "node:path";
import { steadyClock } from "../../../sdk/contract/clock.js";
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

interface LoadedCode extends Pick<AttemptHost, "file" | "dagsFolder"> {
  dags: Map<string, Dag>;
  copy: OperatorCall["copy"];
}

const modules = new StoredModules();
// The build joins these with the process's own code into one file, which loads sooner.
const linker = new Linker(modules, { dagwire, "dagwire/operators": operators });
/** By digest. */
const loaded = new Map<string, LoadedCode>();
const loading = new Map<string, Promise<void>>();

/** Rejects with the message for the tasks that need the code. `owner` answers for the file's top level. */
export function load(source: DagSource, owner: Owner): Promise<void> {
  const evaluate = async (): Promise<void> => {
    const exports = await owners.run(owner, () => linker.import(modules.add(source)));
    const { digest, folder, liveFolder, index } = source;
    loaded.set(digest, {
      dags: withSubDags(exportedDags(exports)),
      file: join(liveFolder, index.file),
      dagsFolder: liveFolder,
      copy: { folder, file: join(folder, index.file), origin: index.origin.folder },
    });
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

export function hostOf(
  digest: string | undefined,
  dagId: string,
  sessions: string,
  makeScratchFolder: () => string,
): AttemptHost {
  const { dags, file, dagsFolder, copy } = loaded.get(digest ?? "") ?? {};
  return {
    dag: dags?.get(dagId),
    file,
    dagsFolder,
    clock: steadyClock,
    makeScratchFolder,
    operators: {
      kinds: operatorRuntime.kinds,
      execute: (call) => operatorRuntime.execute({ ...call, sessions, copy }),
    },
  };
}
