// What a form shows for a schema and gives back, which needs no browser.
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { fieldsOf, type Schema } from "../../src/console/actions/schema-fields.js";
import { draftOf, parseJson, withEdits } from "../../src/console/actions/schema-values.js";

const schemaOf = (type: z.ZodType) => z.toJSONSchema(type, { io: "input" }) as Schema;

const PROPERTIES = {
  text: z.string().default("usual"),
  note: z.string().optional(),
  nullable: z.string().nullable(),
  count: z.number().default(3),
  flag: z.boolean(),
  level: z.union([z.literal(1), z.literal("1")]).nullable(),
  day: z.iso.date(),
  named: z.string().meta({ id: "Named" }),
  files: z.array(z.string()),
};
const params = schemaOf(z.object(PROPERTIES));

function typed(schema: Schema, edits: [string | undefined, string | null][], value?: unknown) {
  return withEdits(fieldsOf(schema, "Answer", value), new Map(edits), value);
}

test("each property gets the control that needs no quotes", () => {
  const fields = fieldsOf(params, "Params", undefined);
  expect(fields.map(({ key, control, required }) => `${key} ${control}${required ? " required" : ""}`)).toEqual([
    "text text",
    "note text",
    "nullable text required",
    "count number",
    "flag choice required",
    "level choice required",
    "day date required",
    "named text required",
    "files json required",
  ]);
});

test("any object passes through the form unchanged, and each control shows what it holds", () => {
  const anything = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("a\r\nb", "2026-02-30", "2026-02-03", ""));
  const values = fc.dictionary(fc.constantFrom(...Object.keys(PROPERTIES), "other"), anything);
  const property = fc.property(values, (generated) => {
    const text = JSON.stringify(generated);
    const value = JSON.parse(text);
    expect(typed(params, [], value)).toEqual(value);
    const held = fieldsOf(params, "Params", value).filter(({ held }) => held !== undefined);
    const retyped = held.map((field) => [field.key, draftOf(field)] as [string, string | null]);
    expect(typed(params, retyped, value)).toEqual(value);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test("a nullable string tells null from the word, and keeps its quotes", () => {
  expect([null, "null", '"x"'].map((draft) => typed(params, [["nullable", draft]]))).toEqual([
    { nullable: null },
    { nullable: "null" },
    { nullable: '"x"' },
  ]);
});

test.each([
  [z.enum(["yes", "no"]), "choice", '"no"', "no"],
  [z.boolean(), "choice", "false", false],
  [z.string(), "text", "12", "12"],
  [z.number(), "number", "12", 12],
])("a schema that is no object gets one control (%#)", (type, control, draft, value) => {
  expect(fieldsOf(schemaOf(type), "Answer", undefined)).toMatchObject([{ label: "Answer", control, required: true }]);
  expect(typed(schemaOf(type), [[undefined, draft]])).toBe(value);
});

test("a number that would be rounded is refused, unless it is text", () => {
  expect(() => typed(params, [["count", "1234567890123456789"]])).toThrow("count has a number of 19 digits");
  expect(() => parseJson('{"id": [1234567890123456789]}', "Extra")).toThrow("would be lost");
  expect(parseJson('["\\"1234567890123456789", 0.1, 1e21]', "Extra")).toEqual(['"1234567890123456789', 0.1, 1e21]);
});
