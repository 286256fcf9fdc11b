// A process that loads DAG files, one after another, to learn what they define.
import { AsyncLocalStorage } from "node:async_hooks";
import { realpathSync } from "node:fs";
import { buildListeners } from "../../../sdk/authoring/dag.js";
import type { Dag } from "../../../sdk/task/dag.js";
import { withSubDags } from "../../../sdk/worker/hosted.js";
import { checkExported, describeLoadError, exportedDags } from "../loading/dag-file.js";
import { Linker } from "../loading/linker.js";
import { stampOf } from "../loading/stamps.js";
import type { FoundDag, Inspection, Stamps } from "../messages.js";
import { listen, send } from "./channel.js";
import { watchReads } from "./data-files.js";
// Loaded here, so that its time is not held against the first file.
import "../../../sdk/index.js";

/** Fails the file whose code is running. For a file that has already been loaded it does nothing. */
const failFile = new AsyncLocalStorage<(error: unknown) => void>();
const origins = new WeakMap<Dag, string>();
const stamps = new Map<string, string>();
/** Where modules that could not be found would be. Any file that fails may have failed for want of one. */
const sought = new Set<string>();

/** The data files in the dags folder that each module read as it ran, and those of the module that runs now. */
const dataOf = new Map<string, string[]>();
const reads = new Set<string>();
let folders: string[] = [];

/** The id of a DAG that each module built as it ran, and of one that the module that runs now has built. */
const builtBy = new Map<string, string | undefined>();
let built: string | undefined;
let failCurrentFile: ((error: unknown) => void) | undefined;

const linker = new Linker({
  dependsOn(path) {
    const stamp = stamps.get(path) ?? stampOf(path);
    stamps.set(path, stamp);
    send({ type: "reading", stamps: { [path]: stamp } });
  },
  missing: (path) => sought.add(path),
  evaluated(path, exports) {
    dataOf.set(path, [...reads]);
    reads.clear();
    builtBy.set(path, built);
    built = undefined;
    for (const dag of exportedDags(exports)) if (!origins.has(dag)) origins.set(dag, path);
  },
});

function stampsOf(entry: string, others: string[] = []): Stamps {
  const paths = [...linker.reachedFrom(entry).flatMap((path) => [path, ...(dataOf.get(path) ?? [])]), ...others];
  return Object.fromEntries(paths.map((path) => [path, stamps.get(path) ?? stampOf(path)]));
}

async function inspect(path: string, folder: string): Promise<Inspection> {
  let entry = path;
  reads.clear();
  built = undefined;
  try {
    folders = [folder, realpathSync(folder)];
    entry = realpathSync(path);
    const exports = await new Promise((resolve, reject) => {
      failCurrentFile = reject;
      // The immediate lets a promise that the file left rejected be noticed first.
      failFile.run(reject, () => linker.import(entry).then((value) => setImmediate(resolve, value), reject));
    });
    const dags = [...withSubDags(exportedDags(exports)).values()].map(
      (dag): FoundDag => ({
        manifest: dag.manifest,
        builtAt: dag.builtAt,
        origin: origins.get(dag) ?? entry,
        exported: origins.has(dag),
      }),
    );
    if (dags.length === 0) checkExported(builtBy.get(entry) ?? built, exports);
    const snapshot = dags.length > 0 ? linker.snapshot(entry) : { entry, modules: [] };
    return { dags, snapshot, stamps: stampsOf(entry) };
  } catch (error) {
    return { error: describeLoadError(error), stamps: stampsOf(entry, [...sought, ...reads]) };
  }
}

watchReads((path) => {
  const inFolder = folders.some((folder) => `${path}/`.startsWith(`${folder}/`));
  if (inFolder && !stamps.has(path) && !path.includes("/node_modules/")) reads.add(path);
});
buildListeners.add((dag) => {
  if (failFile.getStore() === failCurrentFile) built ??= dag.id;
});
process.on("uncaughtException", (error) => failFile.getStore()?.(error));
listen(async (message) => {
  if (message.type === "inspect") send({ type: "inspected", inspection: await inspect(message.path, message.folder) });
});
