import pg from "pg";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { QueryThread } from "#src/store/sqlite/query-thread.js";
import { dialects } from "../support/databases.js";
import { type Api, idsOf, startApi } from "./support.js";

describe.each(dialects)("queries on %s", (dialect) => {
  let api: Api;
  const sold: string[] = [];
  let failed: string;
  let waiting: string;
  let delayed: string;
  const padding = "é".repeat(10_000);

  beforeAll(async () => {
    api = await startApi(dialect);
    for (const day of [3, 1, 2, 2, 5]) {
      const labels = [{ key: "parity", value: day % 2 ? "odd" : "even" }];
      const input = { logicalDate: `2020-01-0${day}`, labels, idempotencyKey: `order-${sold.length}` };
      sold.push(await api.run("sales", "SUCCESS", { ...input, params: day === 5 ? { padding } : {} }));
    }
    failed = await api.run("broken", "FAILED");
    waiting = await api.run("review", "RUNNING");
    delayed = await api.trigger("sales", { runAfter: "2999-01-01T00:00Z" });
    await api.until("{ approvals { totalCount } }", { totalCount: 1 });
    await api.until("{ alerts { nodes { state } } }", { nodes: [{ state: "DELIVERED" }] });
  });
  afterAll(() => api?.stop());

  const runs = async (filter: object, order = "CREATED_ASC") => {
    const query =
      "query($filter: RunFilter, $order: RunOrder!) { runs(filter: $filter, order: $order) { totalCount nodes { id } } }";
    const page = await api.ask(query, { filter, order });
    expect(page.totalCount).toBe(page.nodes.length);
    return idsOf(page);
  };
  const dags = async (filter: object) =>
    idsOf(await api.ask("query($filter: DagFilter) { dags(filter: $filter) { nodes { id } } }", { filter }));

  it("filters DAGs", async () => {
    expect(await dags({})).toEqual(["broken", "nightly", "review", "sales"]);
    expect(await dags({ tags: ["daily"] })).toEqual(["broken", "sales"]);
    expect(await dags({ tags: ["daily", "finance"], owner: "Zoë", paused: false })).toEqual(["sales"]);
    expect(await dags({ paused: true })).toEqual([]);
    expect(await dags({ ids: ["review", "absent"] })).toEqual(["review"]);
    expect(await api.ask("{ dagTags }")).toEqual(["daily", "finance"]);
    expect(await api.ask("{ dagOwners }")).toEqual(["Zoë", "ops"]);
  });

  it("takes a text filter literally, in any letter case", async () => {
    for (const text of ["SAL", "éQUIPE", "%", "_", "100% of [net_", "s]"]) {
      expect(await dags({ text }), text).toEqual(["sales"]);
    }
    for (const text of [
      "s_les",
      "s%s",
      "s*s",
      "s?les",
      "s.les",
      "[a-z]",
      "\\",
      '"',
      "^s",
      "(",
      "{1}",
      "\0",
      "\ud800",
    ]) {
      expect(await dags({ text }), text).toEqual([]);
    }
  });

  it("describes a DAG's graph and schedule", async () => {
    const { version } = await api.ask(`{ dag(id: "sales") { version { number paramsSchema
      tasks { id kind mapped groupId pool } groups { id parentId } edges { from to } } } }`);
    expect(version).toMatchObject({
      number: 1,
      paramsSchema: { type: "object" },
      tasks: [
        { id: "list", kind: "TASK", mapped: false, groupId: null, pool: "shared" },
        { id: "double", mapped: true },
        { id: "report.total", groupId: "report" },
      ],
      groups: [{ id: "report", parentId: null }],
      edges: [
        { from: "list", to: "double" },
        { from: "double", to: "report.total" },
      ],
    });
    const nightly = await api.ask(
      `{ dag(id: "nightly") { schedule { kind expression } nextRunAt nextRuns(first: 2) { end } } }`,
    );
    expect(nightly.schedule).toEqual({ kind: "CRON", expression: "@daily" });
    expect(nightly.nextRunAt).toMatch(/T15:00:00.000Z$/);
    expect(nightly.nextRuns).toEqual([{ end: nightly.nextRunAt }, expect.anything()]);
  });

  it("filters and orders runs", async () => {
    const [third, first, second, secondAgain, fifth] = sold;
    expect(await runs({})).toEqual([...sold, failed, waiting, delayed]);
    expect(await runs({ states: ["FAILED", "QUEUED"] }, "CREATED_DESC")).toEqual([delayed, failed]);
    expect(await runs({ dagIds: ["review", "broken"], states: ["RUNNING", "SUCCESS"] })).toEqual([waiting]);
    expect(await runs({ tags: ["finance"], types: ["MANUAL"] })).toEqual([...sold, delayed]);
    expect(await runs({ types: ["SCHEDULED", "CHILD"] })).toEqual([]);
    expect(await runs({ states: ["QUEUED", "FAILED"] }, "LOGICAL_DATE_ASC")).toEqual([failed, delayed]);
    expect(await runs({ dagIds: ["sales"], states: ["QUEUED", "FAILED"] }, "LOGICAL_DATE_ASC")).toEqual([delayed]);
    expect(await runs({ states: [] })).toEqual([]);
    expect(await runs({ labels: [{ key: "parity", value: "odd" }] }, "LOGICAL_DATE_ASC")).toEqual([
      first,
      third,
      fifth,
    ]);
    expect(await runs({ labels: [{ key: "parity", value: "even" }], dagIds: ["broken"] })).toEqual([]);
    expect(await runs({ text: "BROK" })).toEqual([failed]);
    expect(await runs({ text: waiting })).toEqual([waiting]);
    expect(await runs({ text: "order-1" })).toEqual([first]);

    const logicalDate = { from: "2020-01-02", to: "2020-01-03" };
    expect(await runs({ dagIds: ["sales"], logicalDate }, "LOGICAL_DATE_DESC")).toEqual([third, secondAgain, second]);
    // With no one DAG named, the dates are in UTC, an hour after midnight in Paris.
    expect(await runs({ logicalDate })).toEqual([third]);
    const { createdAt } = await api.ask(`{ run(id: "${failed}") { createdAt } }`);
    expect(await runs({ createdAt: { from: createdAt, to: createdAt } })).toEqual([failed]);
  });

  it.each([
    ["runs", ""],
    ["runs", "order: LOGICAL_DATE_DESC"],
    ["runs", 'order: LOGICAL_DATE_ASC, filter: { states: [SUCCESS, FAILED], tags: ["daily"] }'],
    ["runs", 'filter: { labels: [{ key: "parity", value: "odd" }] }'],
    ["runs", "order: LOGICAL_DATE_DESC, filter: { states: [QUEUED, RUNNING, FAILED] }"],
    ["dags", ""],
    ["taskInstances", ""],
    ["taskInstances", 'filter: { dagId: "sales", taskIds: ["double"] }'],
    ["taskInstances", "filter: { states: [FAILED, UPSTREAM_FAILED, DEFERRED] }"],
    ["xcoms", 'filter: { dagId: "sales" }'],
    ["assetEvents", 'asset: "orders"'],
    ["auditEntries", ""],
  ])("pages through %s(%s) with no gap and no repeat", async (field, args) => {
    const query = `query($first: Int!, $after: String) { ${field}(first: $first, after: $after, ${args}) {
      totalCount edges { cursor } pageInfo { hasNextPage endCursor } } }`;
    const whole = await api.ask(query, { first: 1000 });
    expect(whole.edges.length).toBeGreaterThan(2);
    expect(whole.totalCount).toBe(whole.edges.length);

    const edges = [];
    for (let pageInfo = { hasNextPage: true, endCursor: null }; pageInfo.hasNextPage; ) {
      const page = await api.ask(query, { first: 2, after: pageInfo.endCursor });
      edges.push(...page.edges);
      pageInfo = page.pageInfo;
    }
    expect(edges).toEqual(whole.edges);
  });

  it("limits a nested list for each parent", async () => {
    const { nodes } = await api.ask("{ dags { nodes { runs(first: 2) { totalCount nodes { id } } } } }");
    expect(nodes.map(({ runs }) => [runs.totalCount, idsOf(runs)])).toEqual([
      [1, [failed]],
      [0, []],
      [1, [waiting]],
      [6, [delayed, sold[4]]],
    ]);
  });

  it("finds task instances by state", async () => {
    const find = async (filter: string) =>
      (await api.ask(`{ taskInstances(filter: { ${filter} }) { nodes { taskId } } }`)).nodes.map(
        ({ taskId }) => taskId,
      );
    expect(await find("states: [FAILED]")).toEqual(["load"]);
    expect(await find(`states: [FAILED], dagId: "sales"`)).toEqual([]);
    expect(await find("states: [RUNNING, DEFERRED, FAILED]")).toEqual(["sign", "pause", "load"]);
    expect(await find("states: [RUNNING]")).toEqual([]);
    expect(await find(`states: [SUCCESS], runId: "${sold[0]}", taskIds: ["list"]`)).toEqual(["list"]);
  });

  it("shows a run with its tasks, attempts, logs and XComs", async () => {
    const run =
      await api.ask(`{ run(id: "${sold[4]}") { dagId logicalDate params result labels { key value } triggeredBy
      taskCounts { state count } taskSummaries { taskId mapped total state }
      taskInstances(taskIds: ["list"]) { nodes { attempts { number outcome log { text } } xcoms { nodes { key value preview size } } } } } }`);
    expect(run).toMatchObject({
      dagId: "sales",
      logicalDate: "2020-01-04T23:00:00.000Z",
      params: { padding },
      result: { total: 12 },
      labels: [{ key: "parity", value: "odd" }],
      triggeredBy: "admin",
      taskCounts: [{ state: "SUCCESS", count: 5 }],
      taskSummaries: [
        { taskId: "double", mapped: true, total: 3, state: "SUCCESS" },
        { taskId: "list", mapped: false, total: 1 },
        { taskId: "report.total" },
      ],
    });
    expect(run.taskInstances.nodes).toEqual([
      {
        attempts: [{ number: 1, outcome: "SUCCESS", log: { text: expect.stringContaining("listing") } }],
        xcoms: {
          nodes: [
            { key: "padding", value: padding, preview: `"${"é".repeat(199)}`, size: 10_002 },
            { key: "return_value", value: [1, 2, 3], preview: "[1,2,3]", size: 7 },
          ],
        },
      },
    ]);
  });

  it("says why things wait, and why they failed", async () => {
    expect(await api.ask(`{ run(id: "${delayed}") { waitingFor { kind until } } }`)).toEqual({
      waitingFor: [{ kind: "DELAYED", until: "2999-01-01T00:00:00.000Z" }],
    });
    const { nodes } = await api.ask(
      "{ approvals { nodes { runId waitingFor { kind until } approval { prompt pending expiresAt } } } }",
    );
    const [{ until }] = nodes[0].waitingFor;
    expect(nodes).toEqual([
      {
        runId: waiting,
        waitingFor: [{ kind: "APPROVAL", until }],
        approval: { prompt: "Ship it?", pending: true, expiresAt: until },
      },
    ]);
    expect(
      await api.ask(
        `{ taskInstance(task: { runId: "${failed}", taskId: "load" }) { attempts { error { message } } } }`,
      ),
    ).toEqual({
      attempts: [{ error: { message: "no input" } }],
    });
  });

  it("gives the grid as one string for each run", async () => {
    const query = (id: string) => `{ dag(id: "${id}") { grid(first: 2) {
      taskIds legend columns { run { id } cells durationsMs mapped { taskId total } } pageInfo { hasNextPage } } } }`;
    const statesIn = ({ legend, columns }) =>
      columns.map(({ cells }) => [...cells].map((cell) => legend[cell.charCodeAt(0) - 97]));
    const { grid } = await api.ask(query("sales"));
    expect(grid).toMatchObject({
      taskIds: ["list", "double", "report.total"],
      columns: [
        { run: { id: delayed }, cells: "---", durationsMs: [null, null, null], mapped: [] },
        { run: { id: sold[4] }, mapped: [{ taskId: "double", total: 3 }] },
      ],
      pageInfo: { hasNextPage: true },
    });
    expect(statesIn(grid)[1]).toEqual(["SUCCESS", "SUCCESS", "SUCCESS"]);
    const { durationMs } = await api.ask(
      `{ taskInstance(task: { runId: "${sold[4]}", taskId: "list" }) { durationMs } }`,
    );
    expect(grid.columns[1].durationsMs).toEqual([durationMs, expect.any(Number), expect.any(Number)]);
    expect(statesIn((await api.ask(query("broken"))).grid)).toEqual([["FAILED", "UPSTREAM_FAILED"]]);
  });

  it("adds up statistics", async () => {
    const filter = `filter: { dagIds: ["sales"] }`;
    const { nodes } = await api.ask(`{ runs(${filter}, order: CREATED_ASC) { nodes { durationMs createdAt } } }`);
    const durations = nodes.flatMap(({ durationMs }) => durationMs ?? []);
    const statistics = await api.ask(`{ runStatistics(${filter}, period: MINUTE) {
      total counts { state count } averageDurationMs maxDurationMs periods { start total } } }`);
    expect(statistics).toMatchObject({
      total: 6,
      counts: [
        { state: "QUEUED", count: 1 },
        { state: "SUCCESS", count: 5 },
      ],
      averageDurationMs: durations.reduce((sum, each) => sum + each) / 5,
      maxDurationMs: Math.max(...durations),
    });
    const minutes = nodes.map(({ createdAt }) => `${createdAt.slice(0, 16)}:00.000Z`);
    expect(statistics.periods.flatMap(({ start, total }) => Array(total).fill(start))).toEqual(minutes);
  });

  const statementsOf = async (operation: string) => {
    const spy =
      dialect === "sqlite" ? vi.spyOn(QueryThread.prototype, "query") : vi.spyOn(pg.Client.prototype, "query");
    try {
      await api.ask(operation);
      return spy.mock.calls.filter(([query]) => /^\s*(SELECT|WITH p) /.test(query.text ?? query)).length;
    } finally {
      spy.mockRestore();
    }
  };

  it("costs the same number of statements for one parent as for many", async () => {
    const statementsFor = (first: number) =>
      statementsOf(`{ runs(first: ${first}, filter: { states: [SUCCESS] }) { nodes {
        dag { tags runs(first: 3) { totalCount nodes { taskCounts { count } } } }
        taskSummaries { total } children { totalCount }
        taskInstances(first: 5) { nodes { task { kind } attempts { number } xcoms(first: 2) { nodes { value } } } } } } }`);
    await statementsFor(1);
    const few = await statementsFor(1);
    expect(few).toBeGreaterThan(5);
    // Two branches that ask the same thing share a statement if they happen to ask together.
    expect(await statementsFor(5)).toBeLessThanOrEqual(few + 2);
    expect(few).toBeLessThanOrEqual(18);
  });

  it("reads the logs of many attempts in a statement for every 8, each from its own cursor", async () => {
    const query = (fields: string) => `{ runs(first: 5, filter: { states: [SUCCESS] }) { nodes {
      taskInstances(first: 5) { nodes { taskId attempts { ${fields} } } } } } }`;
    const logs = query(`log { text cursor hasMore } rest: log(after: "l1-1") { text cursor }`);
    const { nodes } = await api.ask(logs);
    const tasks = nodes.flatMap((run) => run.taskInstances.nodes);
    expect(tasks).toHaveLength(25);
    for (const { taskId, attempts } of tasks) {
      const [text, cursor] = taskId === "list" ? [expect.stringMatching(/^.*listing\n$/), "l1-1"] : ["", "l0-0"];
      expect(attempts).toEqual([{ log: { text, cursor, hasMore: false }, rest: { text: "", cursor: "l1-1" } }]);
    }
    expect(await statementsOf(logs)).toBe((await statementsOf(query("number"))) + Math.ceil(50 / 8));
  });

  it.each(["a\0b", "\ud800", "x".repeat(100_000), "' OR 1=1 --"].map((text, index) => [index, text]))(
    "finds nothing by odd id number %i",
    async (_, id) => {
      const { data, errors } = await api.gql(
        `query($id: ID!, $text: String!) {
          dag(id: $id) { id } run(id: $id) { id } backfill(id: $id) { id } asset(name: $text) { name }
          connection(id: $id) { id } variable(key: $text) { key } taskInstance(task: { runId: $id, taskId: $id }) { id }
          dags(filter: { ids: [$id], owner: $text, tags: [$text] }) { totalCount }
          runs(filter: { backfillId: $id, labels: [{ key: $text, value: $text }] }) { totalCount }
          taskInstances(filter: { dagId: $id, taskIds: [$id] }) { totalCount }
          xcoms(filter: { runId: $id, key: $text }) { totalCount } alerts(filter: { runId: $id }) { totalCount }
          auditEntries(filter: { actor: $text, action: $text, dagId: $id }) { totalCount }
          events(filter: { dagId: $id }) { events { type } } }`,
        { id, text: id },
      );
      expect(errors).toBeUndefined();
      for (const value of Object.values(data)) expect([null, { totalCount: 0 }, { events: [] }]).toContainEqual(value);
    },
  );

  it("lists and pages runs at both ends of the range of valid dates", async () => {
    const dates = ["0001-01-01T00:00:00.000Z", "0050-06-01T00:00:00.000Z", "9999-12-31T23:59:59.999Z"];
    for (const logicalDate of dates)
      await api.trigger("review", { logicalDate, labels: [{ key: "far", value: "yes" }] });
    const filter = `{ labels: [{ key: "far", value: "yes" }], logicalDate: { from: "${dates[0]}", to: "${dates[2]}" } }`;
    let after = null;
    for (const logicalDate of dates) {
      const page = await api.ask(
        `query ($after: String) { runs(filter: ${filter}, order: LOGICAL_DATE_ASC, first: 1, after: $after) {
          nodes { logicalDate } pageInfo { endCursor } } }`,
        { after },
      );
      expect(page.nodes).toEqual([{ logicalDate }]);
      after = page.pageInfo.endCursor;
    }
  });

  it("takes a range that ends at a bare date to the end of that day, in the DAG's time zone", async () => {
    const labels = [{ key: "day", value: "long" }];
    const dates = ["2021-10-31T23:59:59.999", "2021-11-01"];
    const [late] = await Promise.all(dates.map((logicalDate) => api.trigger("sales", { logicalDate, labels })));
    const found = await api.ask("query ($filter: RunFilter) { runs(filter: $filter) { nodes { id } } }", {
      filter: { dagIds: ["sales"], labels, logicalDate: { from: "2021-10-31", to: "2021-10-31" } },
    });
    expect(idsOf(found)).toEqual([late]);
  });

  const cursor = (position: unknown) => Buffer.from(JSON.stringify(position)).toString("base64url");
  it.each([
    [`runs(after: "nonsense")`, "INVALID_INPUT"],
    [`runs(after: "${cursor([1, "a"])}")`, "INVALID_INPUT"],
    [`runs(order: LOGICAL_DATE_ASC, after: "${cursor([1e18, "a"])}")`, "INVALID_INPUT"],
    [`taskInstances(after: "${cursor(["a", "b", 2 ** 40])}")`, "INVALID_INPUT"],
    ["runs(first: -1)", "INVALID_INPUT"],
    ["runs(first: 1001)", "LIMIT_EXCEEDED"],
    [`runs(filter: { logicalDate: { from: "2021-02-30" } })`, "INVALID_INPUT"],
    [`runs(filter: { logicalDate: { from: "03/04/2021" } })`, "INVALID_INPUT"],
    [`runs(filter: { createdAt: { to: "0000-01-01" } })`, "INVALID_INPUT"],
    [`runs(filter: { createdAt: { to: 17 } })`, "INVALID_INPUT"],
  ])("refuses %s", async (call, code) => {
    const { errors } = await api.gql(`{ ${call} { nodes { id } } }`);
    expect(errors?.map(({ extensions }) => extensions.code)).toEqual([code]);
  });
});
