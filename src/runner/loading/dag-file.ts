import { readFileSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { DagwireError } from "../../../sdk/contract/index.js";
import { type Dag, isDag } from "../../../sdk/task/dag.js";
import { describeError } from "../../../sdk/worker/outcomes.js";
import { compile, resolveOnDisk } from "./compiler.js";
import { Linker } from "./linker.js";
import { statOf } from "./stamps.js";

const MAX_FRAMES = 5;
const OUR_CODE = new URL("../../../", import.meta.url).href;

/** How a call to a name that the package does not export fails, once the import has been compiled. */
const UNKNOWN_EXPORT = /\b_dagwire(?:Sdk)?\d*\.(\w+)\)? is not a (?:function|constructor)$/;

/** Getters are left alone: reading one could run any code. */
function itemsOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(value) !== Object.prototype) return [];
  return Object.values(Object.getOwnPropertyDescriptors(value)).map((field) => field.value);
}

/** The DAGs that a module exports: by default or by name, alone or in arrays and plain objects. */
export function exportedDags(exports: unknown): Dag[] {
  const values = typeof exports === "object" && exports !== null ? [exports, ...Object.values(exports)] : [];
  const dags = new Set<Dag>();
  const pending = new Set(values);
  for (const value of pending) {
    if (isDag(value)) dags.add(value);
    else for (const item of itemsOf(value)) if (typeof item === "object") pending.add(item);
  }
  return [...dags];
}

/** Airflow registers a DAG as soon as it is built, so forgetting the export is easy. */
export function checkExported(built: string | undefined, exports: unknown): void {
  if (built === undefined || typeof exports === "function") return;
  const values = Object.values(exports ?? {});
  // A helper may keep a sub-DAG to itself, behind the functions that it exports.
  if (values.some((value) => Object(value) === value && !(value instanceof Promise))) return;
  const advice = values.some((value) => value instanceof Promise)
    ? "It exports a promise: await that first"
    : "Write `export default dag(…)`, or export an array of DAGs";
  throw new DagwireError("INVALID_DAG", `It builds the DAG "${built}", but exports none. ${advice}.`);
}

function headingOf(error: unknown): string {
  const { name, message } = describeError(error);
  const [, unknown] = UNKNOWN_EXPORT.exec(message) ?? [];
  if (unknown) {
    return `"dagwire" does not export ${unknown}. It has dag(), chain() and the like; operators are in "dagwire/operators", and runDag in "dagwire/testing".`;
  }
  return name && name !== "Error" && name !== "DagwireError" ? `${name}: ${message}` : message;
}

/** The message, and where in the user's own files it arose. */
export function describeLoadError(error: unknown): string {
  const frames = (error instanceof Error ? String(error.stack) : "")
    .split("\n")
    .filter((line) => /^\s+at .*\/.*:\d+/.test(line) && !line.includes(OUR_CODE) && !/node:|node_modules/.test(line));
  // Compiling keeps the lines, but not the columns.
  const places = new Set(frames.map((frame) => frame.replace(/(:\d+):\d+(\)?)$/, "$1$2")));
  return [headingOf(error), ...[...places].slice(0, MAX_FRAMES)].join("\n");
}

/** Loads one file in this process, and gives the DAGs that it exports. */
export async function importDags(file: string): Promise<Dag[]> {
  if (!statOf(file)?.isFile()) throw new DagwireError("NOT_FOUND", `There is no file ${file}.`);
  if (file.endsWith(".py")) {
    const advice = `Start one with \`dagwire start --dags ${dirname(file)}\`, and use \`dagwire dags trigger\``;
    throw new DagwireError("INVALID_INPUT", `${file} is a Python DAG file, which needs a worker. ${advice}.`);
  }
  try {
    const linker = new Linker({ compiled: (path) => compile(path, readFileSync(path)), resolve: resolveOnDisk });
    return exportedDags(await linker.import(realpathSync(file)));
  } catch (cause) {
    throw new DagwireError("INVALID_DAG", `${file} failed to load: ${describeLoadError(cause)}`, { cause });
  }
}
