// The pieces of SQL that lists are made of, and the few in which the two databases differ.
import { join, raw, type Sql, sqltag as sql } from "@prisma/client/runtime/client";
import { LIMITS } from "../../../../sdk/contract/index.js";
import { epochMsSql } from "../../packed-rows.js";
import type { Dialect } from "../../reader.js";
import { checkRange, type IdRange, MAX_LIST_LENGTH, type Maybe, type Range } from "../filters.js";

export { type Dialect, join, raw, type Sql, sql };
/** Anything falsy stands for no condition, so that an absent filter needs no branch. */
export type Condition = Sql | false | null | undefined;

/** A column of the listed table, or of the one with that alias. */
export function column(name: string, alias = "t"): Sql {
  return raw(`${alias}."${name}"`);
}

/** PostgreSQL rejects a NUL and SQLite cuts text at it. No stored id has one, so its stand-in matches nothing. */
export function bindable<Value>(value: Value): Value {
  return typeof value === "string" ? (value.replace(/[\0\p{Surrogate}]/gu, "\ufffd") as Value) : value;
}

export function all(conditions: Condition[]): Sql {
  const given = conditions.filter((condition) => !!condition);
  return given.length > 0 ? join(given, " AND ") : sql`1 = 1`;
}

export function equals(name: string, value: string | number | boolean | null | undefined): Condition {
  return value != null && sql`${column(name)} = ${value}`;
}

/** For a column that holds JSON text. */
export function equalsEncoded(name: string, value: string | null | undefined): Condition {
  return value != null && equals(name, JSON.stringify(value));
}

export function distinct<Value>(values: Iterable<Value>): Value[] {
  const list = [...new Set(values)];
  checkRange("The length of a list in a filter", list.length, 0, MAX_LIST_LENGTH);
  return list;
}

export function oneOf(expression: Sql, values: Iterable<string | number> | null | undefined): Condition {
  const list = values && distinct(values);
  return list && (list.length > 0 ? sql`${expression} IN (${join(list)})` : sql`1 = 0`);
}

export function between(name: string, range: Maybe<Range>): Condition[] {
  const { from, to } = range ?? {};
  return [
    from !== undefined && sql`${column(name)} >= ${new Date(from)}`,
    to !== undefined && sql`${column(name)} <= ${new Date(to)}`,
  ];
}

export function idBetween(range: Maybe<IdRange>): Condition[] {
  const { from, before } = range ?? {};
  return [from !== undefined && sql`t."id" >= ${from}`, before !== undefined && sql`t."id" < ${before}`];
}

/** Spells out each letter's cases, because SQLite's own folding knows only ASCII. */
export function contains(dialect: Dialect, expression: Sql, text: string): Sql {
  checkRange("The length of a text filter", text.length, 0, LIMITS.idLength * 4);
  const pattern = Array.from(bindable(text), (character) => {
    const cases = new Set([character, character.toLowerCase(), character.toUpperCase()]);
    if (cases.size > 1) return `[${[...cases].filter((form) => [...form].length === 1).join("")}]`;
    return dialect === "sqlite" ? character.replace(/[*?[]/, "[$&]") : character.replace(/[$(-+.?[-^{-}]/, "\\$&");
  }).join("");
  return dialect === "sqlite" ? sql`${expression} GLOB ${`*${pattern}*`}` : sql`${expression} ~ ${pattern}`;
}

/** An instant, which has no parameters, as whole milliseconds since the epoch. */
export function epochMs(dialect: Dialect, instant: Sql): Sql {
  return raw(epochMsSql(dialect, instant.sql));
}

/** Aggregates come back as numbers or bigints, depending on the database. */
export type Numeric = number | bigint;
