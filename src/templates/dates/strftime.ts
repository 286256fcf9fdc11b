import type { Temporal } from "temporal-polyfill";
import { unsupported } from "../errors.js";
import { own } from "../python/values.js";

/** A `naive` datetime and a `date` have no zone, and are held in UTC. */
export type Kind = "pendulum" | "naive" | "date";

/** What formatting reads of a date. */
interface Formattable {
  at: Temporal.ZonedDateTime;
  kind: Kind;
  microsecond: number;
}

export const MONTHS = "January February March April May June July August September October November December".split(
  " ",
);
export const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
export const SHORTHANDS: Record<string, string> = {
  F: "%Y-%m-%d",
  T: "%H:%M:%S",
  X: "%H:%M:%S",
  R: "%H:%M",
  D: "%m/%d/%y",
  x: "%m/%d/%y",
  r: "%I:%M:%S %p",
  c: "%a %b %e %H:%M:%S %Y",
};

/** The tz database's abbreviations are not in `Intl`, which agrees with them only for North America. */
function zoneAbbreviation({ at }: Formattable): string {
  if (at.timeZoneId === "UTC") return "UTC";
  const format = new Intl.DateTimeFormat("en-US", { timeZone: at.timeZoneId, timeZoneName: "short" });
  const name = format.format(at.epochMilliseconds).split(" ").at(-1) ?? "";
  const known = at.timeZoneId.startsWith("America/") && /^(AK|[ECMP])[SD]T$/.test(name);
  return known ? name : unsupported(`the abbreviation of the zone ${at.timeZoneId} (%z gives its offset)`);
}

/** Each code gives text, or a number with its width and padding. */
const CODES: Record<string, (date: Formattable) => string | [number, number, string?]> = {
  Y: ({ at }) => [at.year, 1],
  y: ({ at }) => [at.year % 100, 2],
  C: ({ at }) => [Math.floor(at.year / 100), 2],
  m: ({ at }) => [at.month, 2],
  d: ({ at }) => [at.day, 2],
  e: ({ at }) => [at.day, 2, " "],
  j: ({ at }) => [at.dayOfYear, 3],
  H: ({ at }) => [at.hour, 2],
  k: ({ at }) => [at.hour, 2, " "],
  I: ({ at }) => [at.hour % 12 || 12, 2],
  l: ({ at }) => [at.hour % 12 || 12, 2, " "],
  M: ({ at }) => [at.minute, 2],
  S: ({ at }) => [at.second, 2],
  f: (date) => [date.microsecond, 6],
  s: ({ at }) => [Math.floor(at.toPlainDateTime().toZonedDateTime("UTC").epochMilliseconds / 1000), 1],
  u: ({ at }) => [at.dayOfWeek, 1],
  w: ({ at }) => [at.dayOfWeek % 7, 1],
  U: ({ at }) => [Math.floor((at.dayOfYear + 6 - (at.dayOfWeek % 7)) / 7), 2],
  W: ({ at }) => [Math.floor((at.dayOfYear + 7 - at.dayOfWeek) / 7), 2],
  V: ({ at }) => [at.weekOfYear ?? 0, 2],
  G: ({ at }) => [at.yearOfWeek ?? 0, 1],
  g: ({ at }) => [(at.yearOfWeek ?? 0) % 100, 2],
  A: ({ at }) => WEEKDAYS[at.dayOfWeek - 1] ?? "",
  a: (date) => strftime(date, "%A").slice(0, 3),
  B: ({ at }) => MONTHS[at.month - 1] ?? "",
  b: (date) => strftime(date, "%B").slice(0, 3),
  h: (date) => strftime(date, "%b"),
  p: ({ at }) => (at.hour < 12 ? "AM" : "PM"),
  P: ({ at }) => (at.hour < 12 ? "am" : "pm"),
  z: (date) => (date.kind === "pendulum" ? date.at.offset.replaceAll(":", "") : ""),
  Z: (date) => (date.kind === "pendulum" ? zoneAbbreviation(date) : ""),
  n: () => "\n",
  t: () => "\t",
  "%": () => "%",
};

export function strftime(date: Formattable, format: string): string {
  return format.replace(/%([-_^]?)(.?)/gs, (whole, flag: string, code: string) => {
    const shorthand = own(SHORTHANDS, code);
    const part = shorthand
      ? strftime(date, shorthand)
      : (own(CODES, code)?.(date) ?? unsupported(`the date code "${whole}"`));
    if (typeof part === "string") return flag === "^" ? part.toUpperCase() : part;
    const [number, width, padding = "0"] = part;
    return String(number).padStart(flag === "-" ? 0 : width, flag === "_" ? " " : padding);
  });
}

const ordinal = (day: number): string =>
  day + (Math.floor(day / 10) === 1 ? "th" : (["th", "st", "nd", "rd"][day % 10] ?? "th"));

/** pendulum's tokens, each as a `strftime` format or a function. */
const TOKENS: Record<string, string | ((date: Formattable) => string | number)> = {
  YYYY: "%Y",
  YY: "%y",
  Y: "%Y",
  MMMM: "%B",
  MMM: "%b",
  MM: "%m",
  M: "%-m",
  DDDD: "%j",
  DDD: "%-j",
  DD: "%d",
  D: "%-d",
  dddd: "%A",
  ddd: "%a",
  d: "%w",
  E: "%u",
  HH: "%H",
  H: "%-H",
  hh: "%I",
  h: "%-I",
  mm: "%M",
  m: "%-M",
  ss: "%S",
  s: "%-S",
  A: "%p",
  ZZ: "%z",
  zz: "%Z",
  Do: ({ at }) => ordinal(at.day),
  dd: (date) => strftime(date, "%a").slice(0, 2),
  Q: ({ at }) => Math.ceil(at.month / 3),
  Z: ({ at }) => at.offset,
  z: ({ at }) => at.timeZoneId,
  X: ({ at }) => Math.floor(at.epochMilliseconds / 1000),
  x: ({ at }) => at.epochMilliseconds,
};
const TOKEN =
  /\[([^[]*)\]|\\(.)|[MQwWd]o|DDDo|Do|M{1,4}|D{1,4}|d{1,4}|YYYY|YY?|S{1,6}|([HhmsZz])\3?|E+|[AaQXxLNkegGwW]/g;

export function pendulumFormat(date: Formattable, format: string): string {
  return format.replace(TOKEN, (token, bracketed?: string, escapedChar?: string) => {
    const literal = bracketed ?? escapedChar;
    if (literal !== undefined) return literal;
    if (token.startsWith("S")) return strftime(date, "%f").slice(0, token.length);
    const meaning = own(TOKENS, token) ?? unsupported(`the date token "${token}" (put plain text in [brackets])`);
    return typeof meaning === "string" ? strftime(date, meaning) : String(meaning(date));
  });
}
