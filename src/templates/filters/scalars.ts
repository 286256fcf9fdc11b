import { DateTime } from "../dates/datetime.js";
import { strftime } from "../dates/strftime.js";
import { checkLength, fail } from "../errors.js";
import { signed } from "../python/arithmetic.js";
import { compare } from "../python/compare.js";
import { dumps, unicodeEscape } from "../python/json.js";
import { fixed, scaled, toFloat, toInt } from "../python/numbers.js";
import { escaped, percentEncode, printed, str } from "../python/print.js";
import { capitalize, center, replace, splitLines, strip } from "../python/strings.js";
import {
  asFloat,
  asInt,
  asString,
  dictOf,
  expected,
  isString,
  type Methods,
  truthy,
  Undefined,
  type Value,
} from "../python/values.js";
import { Text } from "../text.js";
import { prettyPrint } from "./pprint.js";
import { stripTags } from "./striptags.js";
import { wordWrap } from "./wordwrap.js";

type Filter = Methods<Value>[string];

export function indentation(width: Value): string {
  return isString(width) ? width.toString() : " ".repeat(checkLength(Math.max(0, asInt(width))));
}

const fallback: Filter = [
  "default_value? boolean?",
  (value, other = new Text(), ifFalse = false) =>
    value instanceof Undefined || (truthy(ifFalse) && !truthy(value)) ? other : value,
];
const ofDate = (write: (date: DateTime) => string): Filter => [
  "",
  (value) =>
    value === null ? null : value instanceof DateTime ? write(value) : expected("a date such as logical_date", value),
];

function round(value: Value, precision: Value = 0n, method: Value = "common"): Value {
  const [number, places] = [asFloat(value), asInt(precision)];
  if (asString(method) !== "common") {
    const rounded = new Map([
      ["ceil", Math.ceil],
      ["floor", Math.floor],
    ]).get(asString(method));
    return ((rounded ?? fail("the method must be common, ceil or floor"))(number * 10 ** places) + 0) / 10 ** places;
  }
  if (typeof value !== "number") return places >= 0 ? BigInt(number) : scaled(number, places) * 10n ** BigInt(-places);
  return Math.sign(number) * Number(`${scaled(Math.abs(number), places)}e${-places}`);
}

function urlencode(value: Value): Text {
  if (!Array.isArray(value) && !(value instanceof Map))
    return Text.of(percentEncode(str(value)).replaceAll("%2F", "/"), "url");
  const pairs = Array.isArray(value) ? value.flatMap((pair) => [...dictOf([pair])]) : [...value];
  const query = pairs.map((pair) => pair.map((part) => percentEncode(str(part))).join("=")).join("&");
  return Text.of(query.replaceAll("%20", "+"), "url");
}

function indent(value: Value, width: Value = 4n, first: Value = false, blank: Value = false): Text {
  const [text, margin] = [
    isString(value) ? printed(value) : expected("a string", value),
    Text.of(indentation(width), isString(width) && !printed(width).authored ? "value" : "author"),
  ];
  const result = new Text();
  let start = 0;
  for (const line of splitLines(`${text}\n`, true)) {
    if (start === 0 ? truthy(first) : truthy(blank) || line !== "\n") result.append(margin);
    if (start < text.length || start === 0) result.append(text.slice(start, start + line.length));
    start += line.length;
  }
  return result;
}

function truncate(
  value: Value,
  length: Value = 255n,
  killWords: Value = false,
  end: Value = "...",
  leeway: Value = 5n,
): Value {
  const [points, room] = [[...asString(value)], asInt(length) - [...asString(end)].length];
  if (room < 0) fail("the length is shorter than the ending");
  if (points.length <= asInt(length) + asInt(leeway)) return value;
  const kept = points.slice(0, room).join("");
  return (truthy(killWords) || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "))) + asString(end);
}

function fileSize(value: Value, binary: Value = false): string {
  const bytes = toFloat(value) ?? expected("a number", value);
  const base = truthy(binary) ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? "1 Byte" : `${Math.trunc(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power += 1;
  const unit = truthy(binary) ? `${"KMGTPEZY"[power - 1]}iB` : `${"kMGTPEZY"[power - 1]}B`;
  return `${fixed((base * bytes) / base ** (power + 1), 1)} ${unit}`;
}

export const SCALAR_FILTERS: Methods<Value> = {
  default: fallback,
  d: fallback,
  string: ["", printed],
  int: ["default? base?", (value, other = 0n, base = 10n) => toInt(value, asInt(base)) ?? other],
  float: ["default?", (value, other = 0) => toFloat(value) ?? other],
  abs: ["", (value) => signed(compare(value, signed("-", value)) < 0 ? "-" : "+", value)],
  round: ["precision? method?", round],
  filesizeformat: ["binary?", fileSize],

  upper: ["", (value) => printed(value).map((part) => part.toUpperCase())],
  lower: ["", (value) => printed(value).map((part) => part.toLowerCase())],
  capitalize: ["", (value) => capitalize(str(value))],
  title: ["", (value) => str(value).replace(/[^-\s({[<]+/g, capitalize)],
  trim: ["chars?", (value, chars = null) => strip(printed(value), chars, "both")],
  center: ["width?", (value, width = 80n) => center(str(value), asInt(width))],
  indent: ["width? first? blank?", indent],
  truncate: ["length? killwords? end? leeway?", truncate],
  replace: [
    "old new count?",
    (value, old, by, count = null) => replace(str(value), str(old), str(by), asInt(count ?? -1n)),
  ],
  wordwrap: [
    "width? break_long_words? wrapstring? break_on_hyphens?",
    (value, width = 79n, long = true, lineEnd = null, hyphens = true) =>
      wordWrap(asString(value), {
        width: asInt(width),
        breakLongWords: truthy(long),
        breakOnHyphens: truthy(hyphens),
        lineEnd: asString(lineEnd ?? "\n"),
      }),
  ],
  striptags: ["", (value) => stripTags(str(value))],
  pprint: ["", prettyPrint],
  wordcount: ["", (value) => BigInt(str(value).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)],

  safe: ["", (value) => Text.markup(str(value), "author")],
  escape: ["", escaped],
  e: ["", escaped],
  forceescape: ["", (value) => escaped(str(value))],
  urlencode: ["", urlencode],
  tojson: [
    "indent?",
    (value, width = null) => {
      const json = dumps(value, { sortKeys: true, indent: width === null ? undefined : indentation(width) });
      return Text.markup(json.replace(/[<>&']/g, unicodeEscape), "json");
    },
  ],
  // It takes effect where it ends an argument's only expression.
  native: ["", (value) => value],

  ds: ofDate((date) => strftime(date, "%Y-%m-%d")),
  ds_nodash: ofDate((date) => strftime(date, "%Y%m%d")),
  ts: ofDate((date) => date.iso()),
  ts_nodash: ofDate((date) => strftime(date, "%Y%m%dT%H%M%S")),
  ts_nodash_with_tz: ofDate((date) => date.iso().replace(/[-:]/g, "")),
};
