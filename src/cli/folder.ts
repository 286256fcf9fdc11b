import { statSync } from "node:fs";
import { dirname } from "node:path";
import { DagwireError, messageOf } from "../../sdk/contract/errors.js";
import type { Manifest } from "../../sdk/contract/index.js";

export const DEFAULT_DAGS = "dags";

export interface CheckedFolder {
  dags: { manifest: Manifest; file: string }[];
  errors: { file: string; message: string }[];
}

export function refuseFile(folder: string): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new DagwireError("INVALID_INPUT", `${folder} is a file. Name the dags folder, such as ${dirname(folder)}.`);
}

/** Loads a dags folder as a worker would, and checks each DAG as the server would. The files that DAGs name are not checked. */
export async function checkFolder(folder: string): Promise<CheckedFolder> {
  refuseFile(folder);
  const [{ definitions, importErrors }, { checkManifest }] = await Promise.all([
    import("../runner/index.js").then(({ loadFolder }) => loadFolder(folder, { incomplete: true })),
    import("../scheduler/catalog/manifest-check.js"),
  ]);
  const checked: CheckedFolder = { dags: [], errors: [...importErrors] };
  for (const { manifest, file = "" } of definitions) {
    try {
      checked.dags.push({ manifest: checkManifest(manifest), file });
    } catch (error) {
      checked.errors.push({ file, message: messageOf(error) });
    }
  }
  return checked;
}

/** One cause, such as a missing Airflow, is told once for all its files. */
export function errorsText(errors: CheckedFolder["errors"]): string {
  const filesOf = new Map<string, string[]>();
  for (const { file, message } of errors) filesOf.set(message, [...(filesOf.get(message) ?? []), file]);
  return [...filesOf].map(([message, files]) => `${files.join(", ")}: ${message}`).join("\n\n");
}
