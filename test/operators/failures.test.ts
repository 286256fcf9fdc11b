import { sql, sqlCheck, sqlSensor } from "dagwire/operators";
import { expect, test } from "vitest";
import { describeError } from "#sdk/worker/outcomes.js";
import { attempt } from "../services/support/attempt.js";
import { runOperator } from "./support.js";

const connection = "shop";
const shop = { type: "sqlite", host: ":memory:" };

test.each([
  ["no such column: nope", sql("SELECT nope", { connection })],
  ["The check failed", sqlCheck("SELECT 0", { connection })],
  ["returned no rows", sqlSensor("SELECT 1 WHERE 0", { connection, failOnEmpty: true })],
])("an operator logs %j without a stack", async (message, operator) => {
  const { log } = await runOperator(operator, { connections: { shop } });
  expect(log).toContain(message);
  expect(log).not.toMatch(/^\s+at /m);
});

function judge(): never {
  throw new Error("mine");
}

test.each([
  ["throws", judge],
  ["rejects", async () => judge()],
])("a user's callback that %s keeps its stack", async (_, success) => {
  const error = await attempt(shop).run(sqlSensor("SELECT 1", { connection, success })).catch(describeError);
  expect(error.stack).toMatch(/at judge .*failures\.test\.ts/);
});
