import { chain, dag } from "dagwire";
import { bash, externalTask } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { expect, test } from "vitest";
import { z } from "zod";

const run = () => 1;
const refusal = (message) =>
  expect.objectContaining({ code: "INVALID_DAG", message: expect.stringContaining(message) });

let stranger = null;
let closedBuilder = null;
dag("other", {}, (d) => {
  closedBuilder = d;
  stranger = d.task("far");
});

test.each([
  ['no option "start_date". Did you mean "startDate"?', { start_date: "2024-01-01" }],
  ['Did you mean "schedule"?', { schedule_interval: "@daily" }],
  ['Set "retries" in defaultArgs', { retries: 1 }],
  ['Set "startDate" on the DAG', { defaultArgs: { start_date: "2024-01-01" } }],
  ['timezone must be an IANA name such as "Europe/Paris"', { timezone: "Paris" }],
  ["startDate must be written year first", { startDate: "03/04/2024" }],
  ["endDate is before startDate", { startDate: "2024-02-01", endDate: "2024-01-01" }],
  ["schedule must be a cron expression", { schedule: ["orders"] }],
  ["must name at least one asset", { schedule: { assets: [] } }],
  ["params must be a Standard Schema", { params: { size: 3 } }],
  ["use z.coerce.date()", { params: z.object({ since: z.date() }) }],
  ["JSON cannot hold a map", { params: z.object({ all: z.map(z.string(), z.string()) }) }],
  ["params must describe an object", { params: z.string() }],
  ["set maxActiveTasks or maxActiveRuns", { concurrency: 4 }],
  [
    'concurrency.key "client" is none of its params, which are: customer',
    { params: z.object({ customer: z.string() }), concurrency: { key: "client", limit: 1 } },
  ],
  ['debounce.key "id" is none of its params', { params: z.object({}), debounce: { key: "id", period: "1s" } }],
  ["maxWait is shorter than", { debounce: { key: "id", period: "2s", maxWait: "1s" } }],
  ["its function returns nothing", { result: z.number() }],
  ["onFailure takes a function", { onFailure: "ops@example.com" }],
])("a DAG's options: %s", (message, options) => {
  expect(() => dag("example", options, () => {})).toThrow(refusal(message));
});

test.each([
  [
    'task "a" has no option "trigger_rule". Did you mean "triggerRule"?',
    (d) => d.task("a", { trigger_rule: "always" }),
  ],
  ['Did you mean "executionTimeout"?', (d) => d.task("a", { timeout: "1s" })],
  ['Did you mean "pokeInterval"?', (d) => d.sensor("a", { run, interval: "1s" })],
  ["a sensor never holds a slot", (d) => d.sensor("a", { run, mode: "reschedule" })],
  ['Set "deadline" on the DAG', (d) => d.task("a", { sla: "1h" })],
  ["For a >> b, write chain(a, b)", (d) => d.task("a") >> d.task("b")],
  ["For a task per item, write expand", (d) => [...d.task("a", { run })]],
  ["triggerRule must be one of", (d) => d.task("a", { triggerRule: "ALL_DONE" })],
  ['task "a": retryDelay needs a unit', (d) => d.task("a", { retryDelay: 30 })],
  ["takes its body as { run: … }", (d) => d.task("a", run)],
  ["run must be a function or an operator", (d) => d.task("a", { run: "echo hi" })],
  ["needs a run option", (d) => d.branch("a", {})],
  ['the task id "a" is used twice', (d) => [d.task("a"), d.task("a")]],
  ["must consist of letters", (d) => d.task("two words")],
  ["cycle: a → b → a", (d) => ((a) => chain(a, d.task("b"), a))(d.task("a"))],
  ["Spread it: chain(...tasks)", (d) => chain([d.task("a"), d.task("b")])],
  [
    "inputs.rows is undefined. A handle has no fields",
    (d) => d.task("b", { inputs: { rows: d.task("a").rows }, run() {} }),
  ],
  ["their lengths are 1 and 2", (d) => chain([d.task("a")], [d.task("b"), d.task("c")])],
  ['but got the string "a"', (d) => d.task("b", { after: "a" })],
  ["but got undefined", (d) => d.task("b", { after: [undefined] })],
  ['uses "far", which belongs to DAG "other"', (d) => d.task("a", { inputs: { stranger } })],
  ['uses "far", which belongs to DAG "other"', () => stranger],
  ['DAG "other" is already built', () => closedBuilder.task("late")],
  ['"a" is a handle, not a value', (d) => bash(`echo ${d.task("a")}`)],
  ['"a" is a handle, not a value', (d) => bash("env", { env: { A: d.task("a") } })],
  ["inputs must be an object that names each value", (d) => d.task("b", { inputs: d.task("a") })],
  [
    "inputs.ids cannot be stored as JSON: found a value of type Set",
    (d) => d.task("a", { inputs: { ids: new Set() } }),
  ],
  ["must be a handle, an array or an object", (d) => d.task("a", { expand: { n: 3 } })],
  ["holds handles inside a literal", (d) => d.task("b", { expand: { n: [d.task("a")] } })],
  ["label must be a function", (d) => d.task("a", { run, label: () => "x" })],
  ["needs exactly one of the options", (d) => d.wait("a", {})],
  ["needs messages, each with", (d) => d.receive("a", { key: "id", messages: z.object({}) })],
  ["must name at least one message", (d) => d.receive("a", { key: "id", messages: {} })],
  ["needs one key", (d) => d.receive("a", { messages: { paid: z.null() } })],
  [
    'two tasks give the message "paid" different schemas',
    (d) => [z.null(), z.string()].map((paid, i) => d.receive(`t${i}`, { key: "id", messages: { paid } })),
  ],
  [
    'another schema for the message "paid"',
    (d) => [1, 2].map((i) => d.receive(`t${i}`, { key: "id", messages: { paid: z.number().refine((n) => n > i) } })),
  ],
  ["needs the option dag", (d) => d.subDag("a", {})],
  ["taskIds or groupId, not both", () => externalTask({ dagId: "x", taskIds: "a", groupId: "g" })],
  ['group "g" has no first task', (d) => d.task("a", { after: d.group("g", () => {}) })],
  ["has an async function", async (d) => d.task(await "a")],
  ["needs a function that declares its tasks", undefined],
])("a DAG's tasks: %s", (message, fill) => {
  expect(() => dag("example", {}, fill)).toThrow(refusal(message));
});

test("a concurrency key may be any param that the schema lets through", () => {
  const concurrency = { key: "tenant", limit: 1 };
  for (const params of [undefined, z.looseObject({ other: z.string() })]) {
    expect(dag("example", { params, concurrency }, () => {}).manifest.concurrency).toEqual(concurrency);
  }
});

test.each([
  ['runDag has no option "mocks". Did you mean "mock"?', { mocks: { charge: run } }],
  ['The mock of "charge" must be a function', { mock: { charge: 0 } }],
])("a mistaken mock never lets the real task run: %s", async (message, options) => {
  const billing = dag("billing", {}, (d) => d.task("charge", { run }));
  await expect(runDag(billing, options)).rejects.toMatchObject({
    code: "INVALID_INPUT",
    message: expect.stringContaining(message),
  });
});
