import { FolderContents, type FolderState } from "./loading/folder-contents.js";
import { Inspector } from "./loading/inspector.js";
import { checkFolder, listDagFiles } from "./loading/scan.js";
import { Watchdog } from "./supervision/watchdog.js";

export { importDags } from "./loading/dag-file.js";

/** Loads a dags folder once, in child processes, with no server. */
export async function loadFolder(dir: string): Promise<Pick<FolderState, "definitions" | "importErrors">> {
  const folder = checkFolder(dir);
  const contents = new FolderContents(folder);
  const watchdog = new Watchdog();
  await new Promise<void>((resolve) => {
    new Inspector(folder, listDagFiles(folder), watchdog, {
      inspected: (path, inspection) => contents.update(path, inspection),
      settled: (slow) => slow.length === 0 && resolve(),
    });
  });
  watchdog.close();
  const { definitions, importErrors } = contents.state();
  return { definitions, importErrors };
}
