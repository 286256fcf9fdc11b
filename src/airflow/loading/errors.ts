import { messageOf } from "../../../sdk/contract/index.js";
import { PythonEnded, PythonError } from "../../operators/python/process.js";
import { withNewName } from "../renames.js";

/** A frame of a traceback, with its lines of source, in a library or in the bridge. */
const FOREIGN_FRAME = /^ {2}File "(<|[^"]*\/((site|dist)-packages|airflow\/bridge)\/).*\n( {4}.*\n)*/gm;

/** Why a file did not load, with the places in the user's own files. */
export function describeLoadError(error: unknown, lastOutput: string): string {
  if (error instanceof PythonEnded) return `${error.message} while the file was loading.\n${lastOutput}`.trimEnd();
  const message = (error instanceof PythonError ? String(error.stack) : messageOf(error)).replace(FOREIGN_FRAME, "");
  // Airflow would advise a plugin, which would not help.
  const strategy = /Unknown priority strategy/.test(message);
  return (
    withNewName(message, "file") +
    (strategy ? "\nIt uses a custom priority strategy, which Dagwire does not support." : "")
  );
}
