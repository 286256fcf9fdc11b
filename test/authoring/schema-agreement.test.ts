// Generated schemas and values go through a real server and worker, and must fare as they do in the library itself.
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { createClient, dag, startWorker } from "dagwire";
import * as v from "valibot";
import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { seededRandom } from "../support/random.js";
import { startTestServer } from "../support/server.js";

const SCHEMAS = Number(process.env.DAGWIRE_TEST_SCHEMAS ?? 60);
const VALUES_EACH = 8;

const TEXTS = ["", "a", "ABC", "abc", " a ", "a-b.c", "😀", "😀😀", "5", "abcd"];
const NUMBERS = [0, 1, -5, 3, 19.99, 0.3, 2 ** 53, "5"];
const DATES = ["2024-02-29", "2023-02-29", "2024-03-01T09:30", "2024-03-01T09:30:00Z", "20240301"];
const URLS = ["https://example.com/?filter[a]=1", "https://example.com/München", "example"];
const EMAILS = ["a@example.com", "a@b-.com", "a"];
const IDS = ["123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-02d3-0456-426614174000"];
const STRAYS = [null, true, 1, "a", [], {}, [1], { a: 1 }];

/** Each leaf is a schema with values near its edges. The first few of a library are simple enough for a server. */
const LIBRARIES = {
  zod: {
    simple: [
      [z.string(), TEXTS],
      [z.string().min(2).max(3), TEXTS],
      [z.string().regex(/^[a-z]+$/), TEXTS],
      [z.string().regex(/^.$/u), TEXTS],
      [z.number().positive().max(20), NUMBERS],
      [z.int(), NUMBERS],
      [z.boolean(), [true, false]],
      [z.enum(["a", "abc"]), TEXTS],
      [z.literal([1, "a", null]), STRAYS],
      [z.iso.date(), DATES],
      [z.uuid(), IDS],
    ],
    subtle: [
      [z.number().multipleOf(0.01), NUMBERS],
      [z.string().regex(/^[a-z]+$/i), TEXTS],
      [z.string().regex(/^[\w-.]+$/), TEXTS],
      [z.string().regex(/^..$/), TEXTS],
      [z.url(), URLS],
      [z.email(), EMAILS],
      [z.iso.datetime({ local: true }), DATES],
      [z.coerce.number(), NUMBERS],
      [z.coerce.date(), DATES],
      [z.coerce.bigint(), [1, "5", "a"]],
      [z.preprocess(Number, z.number().min(1)), NUMBERS],
      [z.string().trim().length(1), TEXTS],
      [z.string().transform((text) => new Set(text)), TEXTS],
      [z.number().refine((n) => n > 0), NUMBERS],
      [z.number().refine(async (n) => n < 2), NUMBERS],
      [z.number().catch(7), NUMBERS],
      [z.string().meta({ minLength: 2 }), TEXTS],
      [z.unknown(), STRAYS],
    ],
    optional: (schema) => schema.optional(),
    nullable: (schema) => schema.nullable(),
    defaulted: (schema, value) => schema.default(value),
    array: (schema) => z.array(schema).max(2),
    record: (schema) => z.record(z.string(), schema),
    union: (a, b) => z.union([a, b]),
    object: (shape, strict) => (strict ? z.strictObject(shape) : z.object(shape)),
  },
  valibot: {
    simple: [
      [v.string(), TEXTS],
      [v.pipe(v.string(), v.nonEmpty()), TEXTS],
      [v.pipe(v.number(), v.integer(), v.minValue(1)), NUMBERS],
      [v.boolean(), [true, false]],
      [v.picklist(["a", "abc"]), TEXTS],
      [v.literal(1), NUMBERS],
    ],
    subtle: [
      [v.pipe(v.string(), v.isoDateTime()), DATES],
      [v.pipe(v.string(), v.trim(), v.length(1)), TEXTS],
      [v.pipe(v.string(), v.minLength(2)), TEXTS],
      [v.pipe(v.string(), v.url()), URLS],
      [v.pipe(v.string(), v.regex(/^[a-z]+$/i)), TEXTS],
      [v.pipe(v.string(), v.transform(Number)), TEXTS],
      [v.pipe(v.number(), v.minValue(3), v.minValue(1)), NUMBERS],
      [v.pipe(v.number(), v.check(Number.isSafeInteger)), NUMBERS],
      [v.fallback(v.number(), 7), NUMBERS],
      [v.nullable(v.string(), "none"), [null, "a"]],
    ],
    optional: (schema) => v.optional(schema),
    nullable: (schema) => v.nullable(schema),
    defaulted: (schema, value) => v.optional(schema, value),
    array: (schema) => v.pipe(v.array(schema), v.maxLength(2)),
    record: (schema) => v.record(v.string(), schema),
    union: (a, b) => v.union([a, b]),
    object: (shape, strict) => (strict ? v.strictObject(shape) : v.object(shape)),
    finish: (schema, random) => (random.chance(0.85) ? toStandardJsonSchema(schema) : schema),
  },
  arktype: {
    simple: [
      [type("string"), TEXTS],
      [type("number > 0"), NUMBERS],
      [type("'a' | 'abc'"), TEXTS],
    ],
    subtle: [
      [type("string.date.iso"), DATES],
      [type("string.date.iso.parse"), DATES],
      [type("string.url"), URLS],
      [type("string.email"), EMAILS],
      [type("string.numeric.parse"), TEXTS],
      [type("string.trim"), TEXTS],
      [type("string == 2"), TEXTS],
      [type(/^[a-z]+$/i), TEXTS],
      [type("number").narrow((n) => n < 2), NUMBERS],
    ],
    nullable: (schema) => schema.or("null"),
    array: (schema) => schema.array().atMostLength(2),
    record: (schema) => type({ "[string]": schema }),
    property: (schema, random) => (random.chance(0.3) ? schema.optional() : schema),
    object: (shape, strict) => type(strict ? { ...shape, "+": "reject" } : shape),
  },
};

/** Gives a schema, and a function that makes values which it is likely, but not sure, to accept. */
function generate(library, random, leaves, depth, kind = undefined) {
  const inner = () => generate(library, random, leaves, depth + 1);
  const kinds = ["optional", "nullable", "defaulted", "array", "record", "union", "object"].filter((k) => library[k]);
  const chosen = kind ?? (depth < 3 && random.chance(0.45) ? random.pick(kinds) : "leaf");
  if (chosen === "leaf") {
    const [schema, values] = random.pick(leaves);
    return [schema, () => random.pick(random.chance(0.05) ? STRAYS : values)];
  }
  if (chosen === "object") {
    const fields = ["a", "b"].slice(0, random.between(1, 2)).map((name) => [name, ...inner()]);
    const shape = fields.map(([name, schema]) => [name, library.property?.(schema, random) ?? schema]);
    const value = () => ({
      ...Object.fromEntries(fields.filter(() => random.chance(0.85)).map(([name, , make]) => [name, make()])),
      ...(random.chance(0.1) && { extra: 1 }),
    });
    return [library.object(Object.fromEntries(shape), random.chance(0.3)), value];
  }
  const [schema, value] = inner();
  if (chosen === "union") {
    const [other, otherValue] = inner();
    return [library.union(schema, other), () => (random.chance(0.5) ? value() : otherValue())];
  }
  const values = {
    nullable: () => (random.chance(0.3) ? null : value()),
    array: () => Array.from({ length: random.pick([0, 1, 1, 2, 3]) }, value),
    record: () => ({ [random.pick(["x", "constructor"])]: value() }),
  };
  return [library[chosen](schema, value()), values[chosen] ?? value];
}

let server = null;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.stop());

test.each(Object.keys(LIBRARIES))("a trigger fares as %s itself decides", async (name) => {
  const library = LIBRARIES[name];
  const received = new Map();
  const cases = Array.from({ length: SCHEMAS }, (_, seed) => {
    const random = seededRandom(`${name}/${seed}`);
    const leaves = seed % 2 === 0 ? library.simple : [...library.simple, ...library.subtle, ...library.subtle];
    const [made, value] = generate(library, random, leaves, 0, "object");
    const params = library.finish?.(made, random) ?? made;
    const built = dag(`${name}_${seed}`, { params }, (d) => {
      d.task("see", { run: (_, context) => void received.set(context.runId, context.params) });
    });
    return { built, params, values: Array.from({ length: VALUES_EACH }, value) };
  });
  const { url, token } = server;
  const worker = await startWorker({ url, token, dags: cases.map(({ built }) => built) });
  const client = createClient({ url, token });
  const seen = new Set();
  try {
    for (const { built, params, values } of cases) {
      const check = async (value) => {
        const own = await params["~standard"].validate(structuredClone(value));
        const fate = await client.runs.trigger(built.id, { params: value }).then(
          async (run) => ({ state: (await client.runs.wait(run)).state, params: received.get(run.id) }),
          ({ code }) => ({ code }),
        );
        const expected = own.issues ? { code: "INVALID_PARAMS" } : { state: "SUCCESS", params: own.value };
        expect(fate, `${built.id}: ${JSON.stringify([value, built.manifest.paramsSchema])}`).toEqual(expected);
        seen.add(`${built.manifest.paramsParsedByWorker ? "worker" : "server"} ${own.issues ? "refuses" : "accepts"}`);
      };
      await Promise.all(values.map(check));
    }
  } finally {
    await worker.stop();
    await client.close();
  }
  const judges = name === "arktype" ? ["worker"] : ["server", "worker"];
  expect([...seen].sort()).toEqual(judges.flatMap((judge) => [`${judge} accepts`, `${judge} refuses`]));
});
