// The files of `airflow connections export` and `airflow variables export`. No message quotes a value.
import { randomUUID } from "node:crypto";
import { type ConnectionInput, connectionFromFields, parseConnection } from "../../sdk/contract/connection-formats.js";
import { checkExactNumbers } from "../../sdk/contract/exact-json.js";
import { DagwireError, encodeJson, isJsonObject, type Json, LIMITS, messageOf } from "../../sdk/contract/index.js";
import type { VariableInput } from "./variables.js";

const ENV_LINE = /^(?:export\s+)?([^\s=]+)\s*=\s*(.*)$/s;
/** A brace alone on its line: JSON that has lost its first one, or has other text before it. */
const LIKE_JSON = /^[{}]\s*$/m;
const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|NaN|-?Infinity/g;

function unreadable(problem: string): DagwireError {
  return new DagwireError("INVALID_INPUT", `The file cannot be imported: ${problem}.`);
}

function checkEncoding(text: string): void {
  if (/[\0\ufffd]/.test(text)) throw unreadable("it is not UTF-8 text. Save it as UTF-8");
}

function entriesOf(value: unknown): [string, Json][] {
  if (!isJsonObject(value)) throw unreadable("it must map each name to its definition, as Airflow's exports do");
  return Object.entries(value);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, " ").trimEnd() || "{}");
  } catch (error) {
    // The parser's own message can quote the text, and does not always have a position.
    const position = /JSON at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position && text.slice(0, Number(position)).split(/\r\n?|\n/).length;
    throw unreadable(`${line ? `line ${line}` : "it"} is not valid JSON`);
  }
}

function envEntries(lines: [number, string][]): [string, string][] {
  const entries = new Map<string, string>();
  for (const [index, line] of lines) {
    const [, id, value = ""] = ENV_LINE.exec(line) ?? [];
    if (!id) throw unreadable(`line ${index + 1} is not of the form id=connection`);
    if (entries.has(id)) throw unreadable(`line ${index + 1} repeats an id`);
    entries.set(id, value.replace(/^(["'])(.*)\1$/s, "$2"));
  }
  return [...entries];
}

async function parseYaml(text: string): Promise<unknown> {
  const { isMap, isScalar, LineCounter, parseDocument, visit } = await import("yaml");
  const lines = new LineCounter();
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { lineCounter: lines });
  const [error] = document.errors;
  if (error) {
    if (LIKE_JSON.test(text)) throw unreadable("it is not valid JSON, which must start with {");
    throw unreadable(`line ${error.linePos?.[0].line ?? 1} is not valid YAML, and a JSON file would start with {`);
  }
  // An id or a field stays as it was typed: the password 0123 is not the number 123.
  for (const connection of isMap(document.contents) ? document.contents.items : []) {
    const fields = isMap(connection.value) ? connection.value.items.map(({ value }) => value) : [];
    for (const node of [connection.key, ...fields]) if (isScalar(node) && node.value !== null) node.value = node.source;
  }
  visit(document, {
    Scalar(_, { value, source = "", range }) {
      if (typeof value === "number")
        checkExactNumbers(source, `Line ${lines.linePos(range?.[0] ?? 0).line} of the file`);
    },
  });
  try {
    return document.toJS();
  } catch {
    throw unreadable("its YAML aliases are undefined or too many");
  }
}

/** Reads the json, yaml or env format, whichever the text is in. */
export async function parseConnectionsFile(text: string): Promise<ConnectionInput[]> {
  checkEncoding(text);
  const trimmed = text.split(/\r\n?|\n/).map((line) => line.trim());
  const lines = [...trimmed.entries()].filter(([, line]) => line !== "" && !line.startsWith("#"));
  const first = lines[0]?.[1];
  const isJson = /^([[{]|\/[/*])/.test(first ?? "");
  // No string of JSON spans lines.
  if (isJson) for (const [index, line] of lines) checkExactNumbers(line, `Line ${index + 1} of the file`);
  const entries =
    first === undefined || (ENV_LINE.test(first) && !isJson)
      ? envEntries(lines)
      : entriesOf(isJson ? parseJson(text) : await parseYaml(text));
  return entries.map(([id, value]) =>
    typeof value === "string" ? parseConnection(id, value) : connectionFromFields(id, value),
  );
}

/** Airflow exports a value that is JSON in parsed form, and wraps one that has a description. */
export function parseVariablesFile(text: string): VariableInput[] {
  checkEncoding(text);
  // Python writes NaN and Infinity, which JSON lacks.
  parseJson(text.replace(JSON_STRING_OR_NUMBER, (token) => (/^-?[NI]/.test(token) ? "0" : token)));
  // Numbers pass through as marked strings, so that a 19-digit id keeps every digit.
  const mark = randomUUID();
  const marked = text.replace(JSON_STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${mark}${token}"`));
  const markedNumber = new RegExp(`"${mark}([^"]*)"`, "g");
  const asText = (value: Json): string =>
    typeof value === "string"
      ? value.replace(mark, "")
      : encodeJson(value, "A variable", LIMITS.xcomSize, "INVALID_INPUT").replace(markedNumber, "$1");

  return entriesOf(parseJson(marked)).map(([key, entry]) =>
    isJsonObject(entry) && Object.keys(entry).sort().join() === "description,value"
      ? { key, value: asText(entry.value ?? null), description: entry.description ? asText(entry.description) : null }
      : { key, value: asText(entry) },
  );
}
