import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient, dag } from "dagwire";
import { bash, httpSensor } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runOperator, serve } from "../operators/support.js";
import { dialects } from "../support/databases.js";
import { startTestServer, type TestServer } from "../support/server.js";

test("a task that is running has no end", async () => {
  const task = await runOperator(
    bash("echo {{ ti.end_date }} {{ ti.duration }} {{ dag_run.end_date }} {{ task_reschedule_count }}"),
  );
  expect(task.value).toBe("None None None 0");
});

test("ds is the day in UTC, and the manual's expression gives the local one", async () => {
  const local = dag("local", { timezone: "Asia/Tokyo" }, (d) => {
    d.task("day", { run: bash("echo {{ ds }} {{ logical_date.in_timezone(dag.timezone) | ds }}") });
  });
  const { tasks } = await runDag(local, { logicalDate: "2024-03-01T20:00:00Z" });
  expect(tasks.day?.value).toBe("2024-03-01 2024-03-02");
});

test("the difference of two recorded times prints as a timedelta", async () => {
  const task = await runOperator(bash("echo {{ ti.start_date - dag_run.start_date }}"));
  expect(task.value).toMatch(/^0:00:\d\d(\.\d{6})?$/);
});

describe("task_reschedule_count", () => {
  async function sense(statuses: number[]) {
    const { url, requests } = await serve((response, _, count) => response.writeHead(statuses[count - 1] ?? 200).end());
    const sensing = dag("sensing", {}, (d) => {
      d.sensor("it", { retries: 1, run: httpSensor({ endpoint: `${url}/{{ task_reschedule_count }}` }) });
    });
    const { tasks } = await runDag(sensing);
    return { paths: requests.map((request) => request.url), error: tasks.it?.error?.message };
  }

  test("counts a sensor's earlier checks", async () => {
    expect(await sense([404, 404])).toEqual({ paths: ["/0", "/1", "/2"] });
  });

  test("is refused in a retry, which cannot tell its own checks from the earlier ones", async () => {
    expect(await sense([404, 500])).toEqual({ paths: ["/0", "/1"], error: expect.stringContaining("not supported") });
  });
});

const DAGS = `
import { dag } from "dagwire";
import { bash, http } from "dagwire/operators";

const tell = (name, json) => http({ endpoint: "{{ params.url | safe }}/" + name, json });
const run = { due: "{{ dag_run.run_after }}", start: "{{ dag_run.start_date }}", end: "{{ dag_run.end_date }}" };
const ti = { start: "{{ ti.start_date }}", end: "{{ ti.end_date }}", duration: "{{ ti.duration }}" };

export const quick = dag("quick", { schedule: "@daily", startDate: "2020-01-01", endDate: "2020-01-03" }, (d) =>
  d.task("it", { run: bash("echo {{ dag_run.run_after | ts }} {{ dag_run.start_date | ts }} {{ ti.start_date | ts }}") }),
);

export const failing = dag("failing", { onFailure: [tell("run", run), tell("refused", ti)] }, (d) => {
  d.task("it", {
    retries: 1,
    retryDelay: "0s",
    onRetry: tell("retry", { run, ti }),
    onFailure: tell("failure", { run, ti }),
    run: bash("sleep 0.05; false"),
  });
});

export const late = dag("late", { deadline: "3s" }, (d) => {
  d.task("it", { onDeadline: tell("deadline", ti), run: bash("sleep 60") });
});
`;

const patience = { timeout: 45_000, interval: 100 };
const ms = (at: unknown) => new Date(at as string).getTime();
/** Reads a body, with each printed datetime as milliseconds. */
const parse = (body: string) =>
  JSON.parse(body, (_, value) => (typeof value === "string" && value.endsWith("+00:00") ? ms(value) : value));

describe.each(dialects)("with a server and a worker, on %s", (dialect) => {
  let folder: string;
  let server: TestServer;
  let client: ReturnType<typeof createClient>;

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "dagwire-times-"));
    writeFileSync(join(folder, "dags.ts"), DAGS);
    server = await startTestServer({ dialect, dags: folder, logLevel: "silent" });
    client = createClient(server);
  });

  afterAll(async () => {
    await client?.close();
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  });

  const finish = async (dagId: string, options: object) =>
    client.runs.get(await client.runs.wait(await client.runs.trigger(dagId, options)));

  test("a task sees the times that the API reports", async () => {
    const run = await finish("quick", { logicalDate: "2020-01-02T05:00:00Z" });
    const task = await client.tasks.get({ runId: run.id, taskId: "it" });
    expect(String(run.result).split(" ").map(ms)).toEqual([run.runAfter, run.startedAt, task?.startedAt].map(ms));
  });

  test("a backfill's run was due at the end of its interval", async () => {
    const { id } = await client.backfills.create("quick", { from: "2020-01-01T00:00:00Z", to: "2020-01-01T00:00:00Z" });
    const runs = () => client.runs.list({ backfillId: id }).toArray();
    await expect.poll(runs, patience).toHaveLength(1);
    expect((await client.runs.wait((await runs())[0])).result).toMatch(/^2020-01-02T00:00:00\+00:00 /);
  });

  test("alerts describe the attempt and the run as they were when raised, also after a restart", async () => {
    let status = 500;
    const told: Record<string, unknown> = {};
    const { url } = await serve((response, request) => {
      if (status === 200) told[request.url] = parse(request.body);
      response.writeHead(status).end();
    });
    const run = await finish("failing", { params: { url } });
    await server.restart(async () => {
      status = 200;
    });
    await expect.poll(() => Object.keys(told).sort(), patience).toEqual(["/failure", "/retry", "/run"]);

    const task = await client.tasks.get({ runId: run.id, taskId: "it" });
    const [first, second] = (task?.attempts ?? []).map(({ startedAt, endedAt }) => {
      const [start, end] = [ms(startedAt), ms(endedAt)];
      const seconds = (end - start) / 1000;
      return { start, end, duration: Number.isInteger(seconds) ? `${seconds}.0` : String(seconds) };
    });
    const begun = { due: ms(run.runAfter), start: ms(run.startedAt) };
    expect(told).toEqual({
      "/retry": { run: { ...begun, end: "None" }, ti: first },
      "/failure": { run: { ...begun, end: "None" }, ti: second },
      "/run": { ...begun, end: ms(run.endedAt) },
    });
    const alerts = async () => JSON.stringify(await client.alerts.list({ runId: run.id }).toArray());
    await expect.poll(alerts, patience).toContain("ti.start_date in an alert of the whole DAG is not supported");
  });

  test("a deadline's alert describes the attempt that is still running", async () => {
    const { url, requests } = await serve((response) => response.end());
    const run = await client.runs.trigger("late", { params: { url } });
    await expect.poll(() => requests.length, patience).toBe(1);
    const task = await client.tasks.get({ runId: run.id, taskId: "it" });
    await client.runs.cancel(run);
    expect(parse(requests[0]?.body ?? "")).toEqual({ start: ms(task?.startedAt), end: "None", duration: "None" });
  });
});
