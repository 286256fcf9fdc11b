import pg from "pg";
import type { Json } from "../../../../../sdk/contract/index.js";
import { binaryCell, floatCell, integerCell, parseExactly, timestampCell } from "../values.js";

type Parser = (text: string) => Json;
type TextArray = string | null | TextArray[];

const driverParser = pg.types.getTypeParser as (oid: number) => (text: string) => never;
const asText: Parser = (text) => text;
const asFloat: Parser = (text) => floatCell(Number(text));

/** Each type's id, the id of its array, and its parser. Any other type arrives as the server's text. */
const TYPES: [number, number, Parser][] = [
  [16, 1000, (text) => text === "t"],
  [17, 1001, (text) => binaryCell(driverParser(17)(text))],
  [19, 1003, asText],
  [20, 1016, integerCell],
  [21, 1005, Number],
  [23, 1007, Number],
  [25, 1009, asText],
  [26, 1028, Number],
  [114, 199, parseExactly],
  [700, 1021, asFloat],
  [701, 1022, asFloat],
  [1042, 1014, asText],
  [1043, 1015, asText],
  [1082, 1182, asText],
  [1083, 1183, asText],
  [1114, 1115, timestampCell],
  [1184, 1185, timestampCell],
  [1700, 1231, asText],
  [2950, 2951, asText],
  [3802, 3807, parseExactly],
];

function parseItems(items: TextArray, parse: Parser): Json {
  if (Array.isArray(items)) return items.map((item) => parseItems(item, parse));
  return items === null ? null : parse(items);
}

const PARSERS = new Map<number, Parser>(
  TYPES.flatMap(([id, arrayId, parse]): [number, Parser][] => [
    [id, parse],
    [arrayId, (text) => parseItems(driverParser(1009)(text), parse)],
  ]),
);

export function parserOf(typeId: number): Parser {
  return PARSERS.get(typeId) ?? asText;
}
