import type { Json, JsonObject } from "../../../../../sdk/contract/index.js";
import { floatCell, parseExactly, timestampCell } from "../values.js";

export type CellReader = (value: Json) => Json;

const FIELD_NAME = /^(?:"(?:[^"]|"")*"|\w+) (?!with )/;

/** The parts between the outer parentheses of a type such as `map(varchar, row("a,b" decimal(3, 1)))`. */
function argumentsOf(type: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = type.indexOf("(") + 1;
  for (const { 0: mark, index } of type.matchAll(/"[^"]*"|[(),]/g)) {
    if (mark === "(") depth++;
    if (depth === 1 && (mark === "," || mark === ")")) {
      parts.push(type.slice(start, index).trim());
      start = index + 1;
    }
    if (mark === ")") depth--;
  }
  return parts;
}

/** Presto sends an array, a map or a row as JSON text, at every level. */
function unpacked(value: Json): Json {
  return typeof value === "string" ? parseExactly(value) : value;
}

function readerOfPresent(type: string): CellReader {
  switch (/^\w*/.exec(type)?.[0]) {
    case "array": {
      const item = readerOf(argumentsOf(type)[0]);
      return (value) => (unpacked(value) as Json[]).map(item);
    }
    case "map": {
      const item = readerOf(argumentsOf(type)[1]);
      return (value) =>
        Object.fromEntries(Object.entries(unpacked(value) as JsonObject).map(([key, cell]) => [key, item(cell)]));
    }
    case "row": {
      const fields = argumentsOf(type).map((field) => readerOf(field.replace(FIELD_NAME, "")));
      return (value) => {
        const cells = unpacked(value);
        // Some releases send an object by field name.
        return Array.isArray(cells) ? cells.map((cell, index) => fields[index]?.(cell) ?? null) : cells;
      };
    }
    case "json":
      return unpacked;
    case "double":
    case "real":
      // Java writes some doubles with other digits than JavaScript does, and those were kept as text.
      return (value) => floatCell(Number(value));
    case "timestamp":
      return (value) => timestampCell(String(value).replace(/ UTC$/, "+00"));
    default:
      return (value) => value;
  }
}

/** Reads the cells of a column, given its type as the server names it. */
export function readerOf(type = ""): CellReader {
  const read = readerOfPresent(type);
  return (value) => (value === null ? null : read(value));
}
