import { randomUUID } from "node:crypto";
import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import { dag, Temporal } from "dagwire";
import { bash } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import * as v from "valibot";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { scriptedWorker } from "../worker/scripted.js";

const valibot = (entries) => toStandardJsonSchema(v.object(entries));
const manifestOf = (params, options = {}) =>
  dag("example", { params, ...options }, (d) => d.task("a", { run: bash("true") })).manifest;
const today = () => new Date().toISOString().slice(0, 10);

describe("who checks params", () => {
  test.each([
    ["Zod", z.object({ n: z.int().min(1).default(3), day: z.iso.date(), tags: z.array(z.string()).default([]) })],
    ["described Zod", z.object({ mode: z.enum(["a", "b"]).default("a").describe("How"), id: z.uuid().nullish() })],
    ["Valibot", valibot({ n: v.optional(v.pipe(v.number(), v.integer()), 3), name: v.string() })],
  ])("a simple %s schema needs no code", (_, params) => {
    expect(manifestOf(params)).not.toHaveProperty("paramsParsedByWorker");
    expect(manifestOf(params)).not.toHaveProperty("codeHash");
  });

  test.each([
    ["a refinement", z.object({ n: z.number() }).refine(({ n }) => n > 0)],
    ["a coercion", z.object({ n: z.coerce.number() })],
    ["a date behind a conversion", z.object({ at: z.preprocess((text) => new Date(text), z.date()) })],
    ["a transform of the whole", toStandardJsonSchema(v.pipe(v.object({}), v.transform(Object.keys)))],
    ["no JSON Schema form", v.object({ n: v.number() })],
  ])("a schema with %s is code", (_, params) => {
    expect(manifestOf(params)).toMatchObject({ paramsParsedByWorker: true, codeHash: expect.any(String) });
  });

  test.each([
    ["Zod", (make) => z.object({ id: z.string().default(make).describe("An id"), n: z.number().default(3) })],
    ["Zod's prefault", (make) => z.object({ id: z.string().prefault(make), n: z.number().default(3) })],
    ["Zod's catch", (make) => z.object({ id: z.string().catch(make), n: z.number().default(3) })],
    ["Valibot", (make) => valibot({ id: v.optional(v.string(), make), n: v.optional(v.number(), 3) })],
    ["ArkType", (make) => type({ id: ["string", "=", make], n: "number = 3" })],
  ])("a function's default in %s stays out of the version, and a constant stays in", (_, schemaWith) => {
    const [first, second] = [today, () => randomUUID()].map((make) => manifestOf(schemaWith(make)));
    expect(first).toEqual(second);
    expect(first.paramsParsedByWorker).toBe(true);
    expect(first.paramsSchema.properties.id).not.toHaveProperty("default");
    expect(first.paramsSchema.properties.n.default).toBe(3);
  });

  test.each([
    z.object({ site: z.url() }),
    z.object({ site: z.string().refine(async () => true) }).refine(async () => true),
    v.object({ site: v.string() }),
    type({ site: "string.url" }),
  ])("a scheduled DAG needs defaults, schema %#", (params) => {
    expect(() => manifestOf(params, { schedule: "@daily" })).toThrow(
      /has a schedule, so its params need defaults: site/,
    );
  });

  test("a scheduled DAG may take its defaults from functions and fallbacks", () => {
    const params = z.object({ day: z.string().default(today), n: z.number().catch(1) });
    expect(manifestOf(params, { schedule: "@daily" }).schedule).toBeDefined();
  });
});

describe("params that a worker has parsed", () => {
  class Money {
    constructor(readonly text: string) {}
  }

  /** Has one worker parse the input, and gives what tasks then receive on two others. */
  async function throughWorkers(params, input, options = {}) {
    const received = [];
    const built = dag("d", { params, ...options }, (d) => {
      d.task("t", { run: (_, context) => void received.push(context.params) });
    });
    const outcomeOf = async (...work) => {
      const worker = scriptedWorker(built);
      worker.start(...work);
      await worker.pass();
      return worker.outcomes()[0];
    };
    const parsed = await outcomeOf("t", { parse: { schema: "params" }, values: { input: JSON.stringify(input) } });
    if (parsed.status !== "parsed") return { parsed };
    const run = { params: parsed.value, parsed: { revived: parsed.revived } };
    const outcomes = [await outcomeOf("t", {}, run), await outcomeOf("t", {}, run)];
    return { parsed, stored: JSON.parse(parsed.value), received, outcomes };
  }

  test("come back whole, and are not transformed twice", async () => {
    const whole = {
      at: new Date(0),
      big: 2n ** 64n,
      far: [Number.POSITIVE_INFINITY, undefined],
      index: new Map([[new Date(1), new Set([1n, new Money("1")])]]),
      day: Temporal.PlainDate.from("2024-02-29"),
      site: new URL("https://example.com/"),
    };
    const params = z.object({ n: z.number().transform((n) => n * 2) }).transform(({ n }) => ({ n, ...whole }));
    const { stored, received } = await throughWorkers(params, { n: 2 });
    expect(stored).toMatchObject({ n: 4, at: "1970-01-01T00:00:00.000Z", big: "18446744073709551616" });
    expect(received[0]).toStrictEqual({ n: 4, ...whole });
    expect(received[0].day.dayOfYear).toBe(60);
  });

  test("keep a computed default, even inside an instance of the author's class", async () => {
    class Key extends Money {
      toJSON() {
        return this.text;
      }
    }
    const fresh = z.string().default(() => randomUUID());
    const params = z.object({ id: fresh, key: fresh.transform((id) => new Key(id)) });
    const { stored, received } = await throughWorkers(params, {});
    const expected = { id: stored.id, key: new Key(stored.key) };
    expect(received).toStrictEqual([expected, expected]);
  });

  test("fail a task that would get another object than the first", async () => {
    const { outcomes } = await throughWorkers(
      z.object({}).transform(() => ({ fee: new Money(randomUUID()) })),
      {},
    );
    expect(outcomes[0].error.message).toContain("no longer makes the same object for params.fee");
  });

  test("keep the concurrency key of a schema that renames it", async () => {
    const params = z.object({ customer_id: z.string() }).transform(({ customer_id }) => ({ id: customer_id }));
    const concurrency = { key: "customer_id", limit: 1 };
    const { stored, received } = await throughWorkers(params, { customer_id: "a" }, { concurrency });
    expect(stored.customer_id).toBe("a");
    expect(received[0]).toEqual({ id: "a" });
  });

  test.each([
    [z.object({ n: z.number().refine((n) => n > 0, "too small") }), "n: too small", ["n"]],
    [z.object({ n: z.number().transform((n) => n.missing.field) }), "schema threw an error", []],
  ])("are refused with the reason %#", async (params, reason, path) => {
    const { parsed } = await throughWorkers(params, { n: -5 });
    expect(parsed).toEqual({ status: "refused", message: expect.stringContaining(reason), path });
  });
});

describe("a task's output schema", () => {
  const output = z.object({ total: z.number().positive(), at: z.date(), note: z.string().default("") });
  const returning = (value) => dag("d", {}, (d) => d.task("t", { output, retries: 2, run: () => value }));

  test("lets a fitting value pass unchanged", async () => {
    const { result } = await runDag(returning({ total: 1, at: new Date(0), more: true }));
    expect(result).toEqual({ total: 1, at: "1970-01-01T00:00:00.000Z", more: true });
  });

  test.each([
    [{ total: -1, at: new Date(0) }, "total: Too small"],
    [{ total: 1, at: "soon" }, "at: Invalid input"],
    [undefined, "expected object"],
  ])("fails the task for %j, without a retry", async (value, reason) => {
    const { t } = (await runDag(returning(value))).tasks;
    expect(t).toMatchObject({ state: "FAILED", attempts: 1, error: { message: expect.stringContaining(reason) } });
  });

  test("checks an operator's value too, which therefore needs the DAG's code", async () => {
    const built = dag("d", {}, (d) => d.task("t", { output: z.enum(["yes"]), run: bash("echo no") }));
    expect(built.manifest.tasks[0]).toMatchObject({ hasOutputSchema: true, body: { local: true } });
    expect((await runDag(built)).tasks.t.error.message).toContain("does not fit its output schema");
  });

  test("is part of the version", () => {
    const manifestWith = (output) => dag("d", {}, (d) => d.task("t", { output, run: today })).manifest;
    expect(manifestWith(z.string())).toEqual(manifestWith(z.string()));
    expect(manifestWith(z.string())).not.toEqual(manifestWith(z.iso.date()));
  });

  test("judges a stored value when the server asks", async () => {
    const worker = scriptedWorker(returning(null));
    for (const [index, input] of ['{"total":1,"at":"2024-01-01T00:00:00.000Z"}', '{"sum":1}'].entries()) {
      worker.start("t", { assignmentId: `parse:${index}`, parse: { schema: "output" }, values: { input } });
      await worker.pass();
    }
    expect(worker.outcomes()).toMatchObject([{ status: "parsed" }, { status: "refused", path: ["total"] }]);
  });
});
