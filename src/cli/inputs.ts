// Reads what users type in flags and save in files.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import { DagwireError, messageOf } from "../../sdk/contract/errors.js";
import { checkExactNumbers } from "../../sdk/contract/exact-json.js";
import { isJsonObject, type Json, type JsonObject } from "../../sdk/contract/json.js";

const LARGEST_INT = 2 ** 31 - 1;

export function wholeNumber(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= LARGEST_INT) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 0 or more.");
}

export function integer(text: string): number {
  if (/^-?\d+$/.test(text) && Math.abs(Number(text)) <= LARGEST_INT) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

/** Accepts any letter case, and dashes for underscores. */
export function oneOf<Value extends string>(values: readonly Value[]): (text: string) => Value {
  return (text) => {
    const value = values.find((known) => known === text.trim().toUpperCase().replaceAll("-", "_"));
    if (!value) throw new InvalidArgumentError(`It must be one of ${values.join(", ").toLowerCase()}.`);
    return value;
  };
}

/** For a flag that may be repeated, or hold several values with commas between them. */
export function several<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, ...text.split(",").map(parse)];
}

export const names = several((text) => text.trim());

export function pairs(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const split = text.indexOf("=");
  if (split < 1) throw new InvalidArgumentError("It must be written as key=value.");
  return { ...earlier, [text.slice(0, split)]: text.slice(split + 1) };
}

/** `-` reads standard input. A byte-order mark is dropped. */
export async function readText(file: string): Promise<string> {
  const bytes = await (file === "-" ? buffer(process.stdin) : readFile(file)).catch((cause: NodeJS.ErrnoException) => {
    const problem = cause.code === "ENOENT" ? "there is no such file" : cause.message;
    throw new DagwireError("INVALID_INPUT", `Cannot read ${file}: ${problem}.`, { cause });
  });
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new DagwireError("INVALID_INPUT", `${file} is not UTF-8 text. Save it as UTF-8.`, { cause });
  }
}

/** Reads a single value, without the line ends that editors and `echo` add. */
export async function readValue(file: string): Promise<string> {
  return (await readText(file)).replace(/(?<![\r\n])[\r\n]+$/, "");
}

export function parseJson(text: string, what: string): Json {
  checkExactNumbers(text, what);
  return checkJson(text, what);
}

/** For a text that is passed on as it is, so that its long numbers do no harm. */
export function checkJson(text: string, what: string): Json {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new DagwireError("INVALID_INPUT", `${what} cannot be read as JSON: ${messageOf(cause)}.`, { cause });
  }
}

export function parseJsonObject(text: string, what: string): JsonObject {
  const value = parseJson(text, what);
  if (isJsonObject(value)) return value;
  throw new DagwireError("INVALID_INPUT", `${what} must hold a JSON object, such as {"name": "value"}.`);
}

export interface ParamsFlags {
  params?: string;
  paramsFile?: string;
}

export function withParamsFlags(command: Command): Command {
  return command
    .option("--params <json>", "the params as a JSON object; its keys override those of --params-file")
    .option("--params-file <file>", "a JSON file of params, or - for standard input");
}

export async function readParams({ params, paramsFile }: ParamsFlags): Promise<JsonObject | undefined> {
  if (params === undefined && paramsFile === undefined) return undefined;
  return {
    ...(paramsFile !== undefined && parseJsonObject(await readText(paramsFile), paramsFile)),
    ...(params !== undefined && parseJsonObject(params, "--params")),
  };
}
