import { chain, crossDownstream, dag } from "dagwire";
import { bash, email, externalTask } from "dagwire/operators";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { createOperator } from "#sdk/task/operator.js";

const manifestOf = (fill, options = {}) => dag("example", options, fill).manifest;
const tasksOf = (fill, options) => Object.fromEntries(manifestOf(fill, options).tasks.map((task) => [task.id, task]));
const edgesOf = (fill) => manifestOf(fill).tasks.flatMap(({ id, upstream }) => upstream.map((from) => `${from}>${id}`));
const declare = (d, ids) => [...ids].map((id) => d.task(id));
const run = () => 1;

test("absent options are left out", () => {
  expect(manifestOf((d) => void d.task("a", { retries: undefined }), { schedule: null })).toStrictEqual({
    format: 1,
    id: "example",
    timezone: "UTC",
    tasks: [{ id: "a", upstream: [] }],
  });
});

test("dates are read in the DAG's zone, and durations become milliseconds", () => {
  const options = { timezone: "Asia/Tokyo", startDate: "2024-01-01", dagrunTimeout: "1h", schedule: { every: "36h" } };
  expect(manifestOf(() => {}, options)).toMatchObject({
    startDate: "2023-12-31T15:00:00.000Z",
    dagrunTimeoutMs: 3_600_000,
    schedule: { kind: "every", duration: "P1DT12H" },
  });
});

test("an array of assets means all of them, at any depth", () => {
  const { schedule } = manifestOf(() => {}, { schedule: { assets: ["a", { any: ["b", ["c", "d"]] }] } });
  expect(schedule.condition).toEqual({ all: ["a", { any: ["b", { all: ["c", "d"] }] }] });
});

test("a task's options win over its group's defaults, and those over the DAG's", () => {
  const tasks = tasksOf(
    (d) => {
      d.group("g", { defaultArgs: { retries: 2 } }, (g) => {
        g.task("inherits", { retries: undefined, run });
        g.task("own", { retries: 0 });
      });
      d.task("outside");
      d.task("cleanup", { teardown: true });
    },
    { defaultArgs: { retries: 1, pool: "db", triggerRule: "none_failed" } },
  );
  expect(tasks["g.inherits"]).toMatchObject({ retries: 2, pool: "db", triggerRule: "none_failed" });
  expect([tasks["g.own"].retries, tasks.outside.retries]).toEqual([0, 1]);
  expect(tasks.cleanup.triggerRule).toBeUndefined();
});

test("inputs and expand give shapes and edges", () => {
  const { c } = tasksOf((d) => {
    const [a, b] = declare(d, "ab");
    d.task("c", { inputs: { mixed: [a, { n: 1 }], when: new Date(0) }, expand: { x: b, y: [1], z: { k: 2 } }, run });
  });
  expect(c.upstream).toEqual(["a", "b"]);
  expect(c.inputs).toEqual({
    mixed: { list: [{ task: "a" }, { value: { n: 1 } }] },
    when: { value: "1970-01-01T00:00:00.000Z" },
  });
  expect(c.expand).toEqual([
    { name: "x", task: "b" },
    { name: "y", items: [1] },
    { name: "z", items: [["k", 2]] },
  ]);
});

describe("dependencies", () => {
  test("chain pairs neighbouring arrays and passes over empty ones", () => {
    const edges = edgesOf((d) => chain(d.task("a"), declare(d, "bc"), [], declare(d, "de"), d.task("f")));
    expect(edges).toEqual(["a>b", "a>c", "b>d", "c>e", "d>f", "e>f"]);
  });

  test("crossDownstream links each to all, and a repeated edge counts once", () => {
    const edges = edgesOf((d) => {
      const [a, b, c, e] = declare(d, "abce");
      crossDownstream([a, b], [c, e]);
      c.setUpstream(a);
    });
    expect(edges).toEqual(["a>c", "b>c", "a>e", "b>e"]);
  });

  test("a group is entered at its first tasks and left at its last, not at a teardown", () => {
    const edges = edgesOf((d) => {
      const group = d.group("g", { after: d.task("start") }, (g) => {
        const inner = g.group("h", (h) => chain(...declare(h, "ab")));
        g.task("down", { teardown: true, after: g.task("work", { after: inner }) });
      });
      group.setDownstream(d.task("end"));
    });
    expect(edges).toEqual(["start>g.h.a", "g.h.a>g.h.b", "g.h.b>g.work", "g.work>g.down", "g.work>end"]);
  });

  test("a group as an input stands for what its function returned", () => {
    const { b } = tasksOf((d) => d.task("b", { inputs: { g: d.group("g", (g) => ({ a: g.task("a") })) } }));
    expect(b.inputs).toEqual({ g: { fields: { a: { task: "g.a" } } } });
  });

  test("a chain of 20,000 tasks builds", () => {
    const ids = Array.from({ length: 20_000 }, (_, index) => `t${index}`);
    const { tasks } = manifestOf((d) => d.group("g", (g) => chain(...ids.map((id) => g.task(id, { run })))));
    expect(tasks.at(-1).upstream).toEqual(["g.t19998"]);
  });
});

describe("roles", () => {
  test("a branch's choice becomes full ids, and a child wins over a namesake", async () => {
    const chosen = async (choose) => {
      let handle = null;
      const built = dag("example", {}, (d) => {
        const [outer, namesake] = declare(d, ["outer", "a"]);
        d.group("g", (g) => {
          handle = g.task("a");
          g.task("outer");
          g.branch("pick", { run: () => choose(handle) }).setDownstream(handle, outer);
        });
        return namesake;
      });
      return built.code.tasks.get("g.pick").run({}, {});
    };
    expect(await chosen(() => "a")).toBe("g.a");
    expect(await chosen((handle) => [handle, "outer", "g.a", "unknown"])).toEqual(["g.a", "outer", "g.a", "unknown"]);
    expect(await chosen(() => undefined)).toBeNull();
  });

  test("sensors have Airflow's defaults, however they are declared", () => {
    const probe = createOperator({ sensor: true, spec: { kind: "probe", version: 1, args: {} } });
    const tasks = tasksOf((d) => {
      d.sensor("function", { run });
      d.task("operator", { run: probe });
      d.sensor("external", {
        run: externalTask({ dagId: "other", taskIds: "a", executionDelta: "1h" }),
        timeout: "2s",
      });
    });
    expect(tasks.function.role).toEqual({ kind: "sensor", intervalMs: 60_000, timeoutMs: 604_800_000 });
    expect(tasks.operator.role).toEqual(tasks.function.role);
    expect(tasks.external.body).toBeUndefined();
    expect(tasks.external.role).toMatchObject({
      kind: "externalTask",
      taskIds: ["a"],
      deltaMs: 3.6e6,
      timeoutMs: 2_000,
    });
  });

  test("externalTask fails with the other task, unless that state is allowed", () => {
    expect(externalTask({ dagId: "x" }).role.failedStates).toContain("FAILED");
    expect(externalTask({ dagId: "x", allowedStates: ["FAILED"] }).role.failedStates).not.toContain("FAILED");
  });

  test("a wait counts from the start, the interval's end or an instant", () => {
    const fill = (d) => [
      d.wait("a", { for: "1s" }),
      d.wait("b", { afterIntervalEnd: "2s" }),
      d.wait("c", { until: "2030-01-01" }),
    ];
    expect(manifestOf(fill, { timezone: "Europe/Paris" }).tasks.map(({ role }) => [role.from, role.delayMs])).toEqual([
      ["start", 1_000],
      ["intervalEnd", 2_000],
      ["2029-12-31T23:00:00.000Z", 0],
    ]);
  });

  test("a parent exposes the children that it was given as objects", () => {
    const child = dag("child", {}, () => {});
    const parent = dag("parent", {}, (d) => [child, child, "other"].map((one, i) => d.subDag(`s${i}`, { dag: one })));
    expect(parent.children).toEqual([child]);
    expect(parent.manifest.tasks.map(({ role }) => role.dagId)).toEqual(["child", "child", "other"]);
  });
});

describe("code", () => {
  const hashOf = (...bodies) => manifestOf((d) => bodies.map((body, i) => d.task(`t${i}`, { run: body }))).codeHash;
  const other = () => 2;

  test("the hash follows the functions, and is absent without any", () => {
    expect(hashOf(run, other)).toBe(hashOf(() => 1, other));
    expect(hashOf(run, other)).not.toBe(hashOf(other, run));
    expect(hashOf(run, other, run)).not.toBe(hashOf(run, other, other));
    expect(hashOf(bash("date"), undefined)).toBeUndefined();
  });

  test.each([
    [{ userDefinedMacros: { region: "eu" } }, {}],
    [{ userDefinedFilters: { shout: (text) => `${text}!` } }, {}],
    [{}, { expand: { n: [1] }, label: ({ n }) => `#${n}` }],
  ])("an operator that needs the DAG's code is local", (options, taskOptions) => {
    const manifest = manifestOf((d) => d.task("a", { run: bash("date"), ...taskOptions }), options);
    expect(manifest.tasks[0].body.local).toBe(true);
    expect(manifest.codeHash).toBeDefined();
  });

  test("alerts and their handlers are in the same order", () => {
    const defaultArgs = { email: "ops@example.com", emailOnRetry: false };
    const notify = bash("true");
    const built = dag("example", { defaultArgs }, (d) => d.task("a", { onFailure: [run, notify], onSuccess: other }));
    const mail = email({ to: ["ops@example.com"] });
    expect(built.manifest.tasks[0].alerts).toEqual([
      { on: "failure", body: "function" },
      { on: "failure", body: notify.spec },
      { on: "failure", body: mail.spec },
      { on: "success", body: "function" },
    ]);
    expect(built.code.tasks.get("a").alerts).toEqual([run, notify, mail, other]);
  });
});

test("callers see the input side of the params, and tasks the output side", async () => {
  const params = z.object({ size: z.number().default(3), since: z.coerce.date() }).refine(async ({ size }) => size < 9);
  const built = dag("example", { params, result: z.object({ at: z.date() }) }, (d) => d.task("a", { run }));
  expect(built.manifest.paramsSchema).toMatchObject({ required: ["since"], properties: { since: { type: "string" } } });
  expect(built.manifest.resultSchema.properties.at).toEqual({ type: "string" });
  expect(await built.code.parseParams({ since: "2024-01-01" })).toEqual({ size: 3, since: new Date("2024-01-01") });
  await expect(built.code.parseParams({ size: 9, since: "2024" })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
});

test("the authoring API bundles for a browser", async () => {
  const bundle = await build({
    entryPoints: ["sdk/authoring/index.ts"],
    bundle: true,
    platform: "browser",
    write: false,
  });
  expect(bundle.errors).toEqual([]);
});
