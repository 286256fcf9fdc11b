// A file with a typo would look like a DAG that was never written, or a fix that does not work.
import type { Client, DagDetails } from "../../sdk/client/index.js";
import { warn } from "./output.js";

const FILES_NAMED = 5;

export async function warnOfImportErrors(client: Client): Promise<void> {
  const files = (await client.dags.importErrors().toArray(FILES_NAMED + 1)).map(({ file }) => file);
  const named = files.slice(0, FILES_NAMED).join(", ") + (files.length > FILES_NAMED ? " and more" : "");
  if (named) warn(`${named} failed to load. See \`dagwire dags errors\`.`);
}

/** For a command that runs a DAG's current version, which may not be the code that was last saved. */
export function warnOfOldCode(dag: DagDetails | null): void {
  if (!dag) return;
  const { id, file, importError, pinned, version } = dag;
  if (importError) {
    const [cause] = importError.message.split("\n");
    warn(`${file} failed to load. Until it loads, ${id} stays at version ${version.number}: ${cause}`);
  }
  if (pinned) warn(`${id} is pinned to version ${version.number}. Edits wait for \`dagwire dags unpin ${id}\`.`);
}
