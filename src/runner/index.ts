import type { UploadedCode } from "../../sdk/contract/code.js";
import { CodeCache } from "./code/cache.js";
import { type PutPiece, uploadCode } from "./code/transfer.js";
import { FolderContents, type FolderState } from "./loading/folder-contents.js";
import { FolderLoader, type LoadOptions } from "./loading/folder-loader.js";
import { checkFolder, scanFolder } from "./loading/scan.js";
import { LazyPython } from "./python.js";
import { Watchdog } from "./supervision/watchdog.js";

export { importDags } from "./loading/dag-file.js";

export interface LoadedFolder extends FolderState {
  /** The files that changed while they were being loaded. */
  changing: string[];
  upload(digests: string[], put: PutPiece): Promise<Record<string, UploadedCode>>;
}

/** Loads a dags folder once, in child processes, with no server. Its code is kept until `use` has ended. */
export async function withFolder<Result>(
  dir: string,
  use: (loaded: LoadedFolder) => Result | Promise<Result>,
  options?: LoadOptions,
): Promise<Result> {
  const folder = checkFolder(dir);
  const contents = new FolderContents(folder);
  const watchdog = new Watchdog();
  const python = new LazyPython({ watchdog });
  try {
    const cache = new CodeCache(`${watchdog.scratchPrefix}code`);
    const scan = scanFolder(folder);
    const changing: string[] = [];
    await new Promise<void>((resolve) => {
      new FolderLoader(watchdog, cache, python, options).load(scan, scan.files, {
        loaded(path, loaded) {
          contents.update(path, loaded);
          if ("dags" in loaded && loaded.overtaken) changing.push(path);
        },
        settled: (slow) => slow.length === 0 && resolve(),
      });
    });
    return await use({
      ...contents.state(),
      changing,
      upload: (digests, put) => uploadCode(cache, folder, digests, put),
    });
  } finally {
    await python.close();
    watchdog.close();
  }
}

export function loadFolder(
  dir: string,
  options?: LoadOptions,
): Promise<Pick<FolderState, "definitions" | "importErrors">> {
  return withFolder(dir, ({ definitions, importErrors }) => ({ definitions, importErrors }), options);
}
