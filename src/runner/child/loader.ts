// A process that loads DAG files, one after another, to learn what they define.
import { AsyncLocalStorage } from "node:async_hooks";
import { buildListeners } from "../../../sdk/authoring/dag.js";
import type { Dag } from "../../../sdk/task/dag.js";
import { withSubDags } from "../../../sdk/worker/hosted.js";
import { checkExported, describeLoadError, exportedDags } from "../loading/dag-file.js";
import { Linker } from "../loading/linker.js";
import { realPathOf } from "../loading/stamps.js";
import type { FoundDag, Inspection } from "../messages.js";
import { listen, send } from "./channel.js";
import { TracedModules } from "./traced-modules.js";
// Loaded here, so that its time is not held against the first file.
import "../../../sdk/index.js";

/** Fails the file whose code is running. For a file that has already been loaded it does nothing. */
const failFile = new AsyncLocalStorage<(error: unknown) => void>();
const origins = new WeakMap<Dag, string>();

/** The id of a DAG that each module built as it ran, and of one that the module that runs now has built. */
const builtBy = new Map<string, string | undefined>();
let built: string | undefined;
let failCurrentFile: ((error: unknown) => void) | undefined;

const modules = new TracedModules({
  reading: (stamps) => send({ type: "reading", stamps }),
  evaluated(path, exports) {
    builtBy.set(path, built);
    built = undefined;
    for (const dag of exportedDags(exports)) if (!origins.has(dag)) origins.set(dag, path);
  },
});
const linker = new Linker(modules);

async function inspect(path: string): Promise<Inspection> {
  const entry = realPathOf(path);
  built = undefined;
  // A helper that remembers what it read would hide that file from its next importer.
  const { readers } = modules;
  if (readers.size > 0) linker.forget((module) => modules.reachedFrom(module).some((other) => readers.has(other)));
  readers.clear();
  try {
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
    return { dags, entry, ...modules.usedBy(modules.reachedFrom(entry, dags.length > 0)) };
  } catch (error) {
    return { error: describeLoadError(error), stamps: modules.usedBy(modules.reachedFrom(entry)).stamps };
  }
}

buildListeners.add((dag) => {
  if (failFile.getStore() === failCurrentFile) built ??= dag.id;
});
process.on("uncaughtException", (error) => failFile.getStore()?.(error));
listen(async (message) => {
  if (message.type !== "inspect") return;
  modules.places = message;
  send({ type: "inspected", inspection: await inspect(message.path) });
});
