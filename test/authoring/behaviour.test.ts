import { chain, dag } from "dagwire";
import { bash, externalTask } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { expect, test } from "vitest";
import { z } from "zod";

const statesOf = ({ tasks }) => Object.fromEntries(Object.entries(tasks).map(([id, { state }]) => [id, state]));
const minutesTaken = ({ events }) => Math.round((events.at(-1).at - events[0].at) / 60_000);
const runTasks = (fill, options = {}, runOptions = {}) => runDag(dag("example", options, fill), runOptions);
const fail = () => {
  throw new Error("Broken.");
};

test("values arrive as their types say", async () => {
  let received = null;
  await runTasks((d) => {
    const date = d.task("date", { run: () => ({ at: new Date(0), holes: [undefined] }) });
    const some = d.task("some", {
      expand: { entry: { a: 1, b: 2 } },
      run: ({ entry }) => (entry[1] > 1 ? entry : undefined),
    });
    d.task("read", {
      inputs: {
        date,
        some,
        nothing: d.task("nothing"),
        none: d.task("null", { run: () => null }),
        failed: [d.task("failed", { run: fail })],
      },
      triggerRule: "all_done",
      run: (inputs) => {
        received = inputs;
      },
    });
  });
  expect(received).toStrictEqual({
    date: { at: "1970-01-01T00:00:00.000Z", holes: [null] },
    some: [["b", 2]],
    nothing: undefined,
    none: null,
    failed: [undefined],
  });
});

test("a DAG that returns nothing has a null result", async () => {
  expect((await runTasks((d) => void d.task("a"))).result).toBeNull();
  expect((await runTasks((d) => d.task("a"))).result).toBeNull();
});

test("a branch can choose a group by its local id, and an operator can be a branch", async () => {
  const run = await runTasks((d) => {
    d.group("g", (g) => {
      const [left, right] = ["left", "right"].map((id) => g.group(id, (side) => chain(side.task("a"), side.task("b"))));
      g.branch("pick", { run: () => "left" }).setDownstream(left, right);
    });
    d.branch("shell", { run: bash("echo yes") }).setDownstream(d.task("yes"), d.task("no"));
  });
  expect(statesOf(run)).toMatchObject({ "g.left.b": "SUCCESS", "g.right.a": "SKIPPED", yes: "SUCCESS", no: "SKIPPED" });
});

test("a mapped sub-DAG gets each item among its params", async () => {
  const params = z.object({ n: z.number(), factor: z.number() });
  const child = dag("child", { params }, (d) => d.task("times", { run: (_, { params }) => params.n * params.factor }));
  const run = await runTasks((d) => d.subDag("each", { dag: child, inputs: { factor: 10 }, expand: { n: [1, 2] } }));
  expect(run.result).toEqual([10, 20]);
});

test("a sensor's value is its first that Python would count as true", async () => {
  const answers = [false, 0, [], 7];
  const run = await runTasks((d) => d.sensor("s", { run: () => answers.shift(), pokeInterval: "10m" }));
  expect([run.result, run.tasks.s.attempts, minutesTaken(run)]).toEqual([7, 1, 30]);
});

test.each([
  ["a sensor", (d, options) => d.sensor("a", { run: () => false, pokeInterval: "20m", ...options })],
  ["an approval", (d, options) => d.approval("a", options)],
  ["externalTask", (d, options) => d.sensor("a", { run: externalTask({ dagId: "other" }), ...options })],
])("%s that times out fails, or with softFail is skipped", async (_, declare) => {
  const dags = [dag("other", {}, () => {})];
  const failed = await runTasks((d) => declare(d, { timeout: "1h" }), {}, { dags });
  const skipped = await runTasks((d) => declare(d, { timeout: "1h", softFail: true }), {}, { dags });
  expect([failed.tasks.a.state, minutesTaken(failed), skipped.tasks.a.state]).toEqual(["FAILED", 60, "SKIPPED"]);
});

test("alerts of tasks and of the DAG fire for their events", async () => {
  const heard = [];
  const hear = (owner) => (alert) => void heard.push(`${owner} ${alert.event} ${alert.taskId ?? "run"}`);
  const alerts = (owner) =>
    Object.fromEntries(["onFailure", "onRetry", "onSuccess", "onDeadline"].map((on) => [on, hear(owner)]));
  await runTasks(
    (d) => chain(d.task("quick"), d.task("broken", { run: fail, retries: 1, retryDelay: "2h" })),
    {
      deadline: "1h",
      ...alerts("dag"),
      defaultArgs: alerts("task"),
    },
    { sendAlerts: true },
  );
  expect(heard.sort()).toEqual([
    "dag deadline run",
    "dag failure run",
    "dag retry run",
    "task deadline broken",
    "task failure broken",
    "task retry broken",
    "task success quick",
  ]);
});

test("alerts are recorded, and no handler runs unless that is asked for", async () => {
  const heard = [];
  const options = { onFailure: () => heard.push("run"), defaultArgs: { email: "ops@example.com" } };
  const connections = { smtp_default: { type: "smtp", host: "127.0.0.1", port: 1 } };
  const { alerts } = await runTasks((d) => d.task("load", { run: fail, retries: 1 }), options, { connections });
  const mail = { taskId: "load", handler: "email", args: { to: ["ops@example.com"] }, error: { message: "Broken." } };
  expect(alerts).toMatchObject([
    { event: "retry", attempt: 1, ...mail },
    { event: "failure", attempt: 2, ...mail },
    { event: "failure", taskId: undefined, handler: "function" },
  ]);
  expect(heard).toEqual([]);
});

test("a scheduled run has the interval that the schedule would give it", async () => {
  const fill = (d) =>
    d.task("a", {
      run: (_, { runType, logicalDate, interval }) => [runType, logicalDate, interval.start, interval.end],
    });
  const daily = { schedule: "0 6 * * *", timezone: "Europe/Paris" };
  const start = "2024-03-30T06:00:00+01:00[Europe/Paris]";
  const { result } = await runTasks(fill, daily, { scheduled: true, logicalDate: "2024-03-30" });
  expect(result).toEqual(["SCHEDULED", start, start, "2024-03-31T06:00:00+02:00[Europe/Paris]"]);

  const age = (d) => d.task("a", { run: (_, { interval }) => Date.now() - interval.end.epochMilliseconds });
  for (const schedule of ["@daily", { every: "1d" }]) {
    const latest = await runTasks(age, { schedule }, { scheduled: true });
    expect(latest.result).toSatisfy((ms) => ms >= 0 && ms < 86_400_000 + 60_000);
  }
  await expect(runTasks(fill, {}, { scheduled: true })).rejects.toThrow("scheduled needs a schedule");
});

test("Markdown docs and onDeploy reach the manifest", () => {
  const { manifest } = dag("d", { doc: "# Sales", onDeploy: "upgrade" }, (d) => d.task("a", { doc: "*Loads*" }));
  expect(manifest).toMatchObject({ doc: "# Sales", onDeploy: "upgrade", tasks: [{ doc: "*Loads*" }] });
});

test("an operator sees the DAG's macros and filters, and its instances are labelled", async () => {
  const run = await runTasks(
    (d) =>
      d.task("a", {
        expand: { n: [7] },
        label: ({ n }) => `#${n}`,
        run: bash("echo {{ region | shout }}{{ inputs.n }}"),
      }),
    { userDefinedMacros: { region: "eu" }, userDefinedFilters: { shout: (text) => text.toUpperCase() } },
  );
  expect(run.tasks.a.instances).toMatchObject([{ label: "#7", value: "EU7" }]);
});
