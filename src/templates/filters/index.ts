import { fail, unsupported } from "../errors.js";
import { percentFormat } from "../python/format.js";
import { fromJs } from "../python/json.js";
import { printed } from "../python/print.js";
import {
  asString,
  type Callable,
  itemsOf,
  type Keywords,
  methodOf,
  own,
  truthy,
  tuple,
  type Value,
  view,
} from "../python/values.js";
import { COLLECTION_FILTERS, pluck } from "./collections.js";
import { SCALAR_FILTERS } from "./scalars.js";
import { TESTS } from "./tests.js";

export type UserFilters = Record<string, (...args: never[]) => unknown>;

const FILTERS = { ...SCALAR_FILTERS, ...COLLECTION_FILTERS };
const LEFT_OUT = ["attr", "urlize", "xmlattr"];
const SELECTS = /^(select|reject)(attr)?$/;
/** The parser gives a test as a filter with such a name. */
const TEST = /^is (not )?(.+)/;

function testOf(name: string, subject: Value): Callable {
  return methodOf(TESTS, subject, name) ?? fail(`there is no test named "${name}"`);
}

function builtInFilter(name: string, subject: Value): Callable {
  if (LEFT_OUT.includes(name)) unsupported(`the filter "${name}"`);
  return methodOf(FILTERS, subject, name) ?? fail(`there is no filter named "${name}"`);
}

/** Fails as rendering would, unless there is such a filter or test. */
export function requireFilter(name: string, custom: readonly string[]): void {
  const [, , test] = TEST.exec(name) ?? [];
  if (test) testOf(test, null);
  else if (![...custom, "map", "format"].includes(name) && !SELECTS.test(name)) builtInFilter(name, null);
}

async function passes(name: string, subject: Value, args: Value[], keywords: Keywords): Promise<boolean> {
  return truthy(await testOf(name, subject).call(args, keywords));
}

/** `select`, `reject`, `selectattr` and `rejectattr`. */
async function select(name: string, subject: Value, args: Value[], keywords: Keywords): Promise<Value> {
  const [path = fail(`${name} needs an attribute`), test, ...rest] = name.endsWith("attr") ? args : [null, ...args];
  const kept: Value[] = [];
  for (const item of truthy(subject) ? itemsOf(subject) : []) {
    const value = await pluck(item, path);
    const passed = test === undefined ? truthy(value) : await passes(asString(test), value, rest, keywords);
    if (passed === name.startsWith("select")) kept.push(item);
  }
  return view(kept);
}

async function map(
  subject: Value,
  [filter, ...args]: Value[],
  keywords: Keywords,
  custom: UserFilters,
): Promise<Value> {
  const results: Value[] = [];
  for (const item of truthy(subject) ? itemsOf(subject) : []) {
    if (filter !== undefined) results.push(await applyFilter(asString(filter), item, args, keywords, custom));
    else
      results.push(
        await pluck(
          item,
          keywords.get("attribute") ?? fail("map needs a filter or attribute="),
          keywords.get("default"),
        ),
      );
  }
  return view(results);
}

export async function applyFilter(
  name: string,
  subject: Value,
  args: Value[],
  keywords: Keywords,
  custom: UserFilters,
): Promise<Value> {
  const [, negated, test] = TEST.exec(name) ?? [];
  if (test) return (await passes(test, subject, args, keywords)) === !negated;
  if (own(custom, name)) return (fromJs(custom[name]) as Callable).call([subject, ...args], keywords);
  if (SELECTS.test(name)) return select(name, subject, args, keywords);
  if (name === "map") return map(subject, args, keywords, custom);
  if (name === "format") return percentFormat(printed(subject), keywords.size > 0 ? keywords : tuple(args));
  return builtInFilter(name, subject).call(args, keywords);
}
