import { dag, FailTask, startWorker } from "dagwire";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type Api, startApi } from "../graphql/support.js";
import { fieldsOf, schema, selectEverything } from "../graphql/walk.js";
import { dialects } from "../support/databases.js";

// Everything about the DAGs that the token must not see is named after this word.
const HUSH = "hush";
const hidden = dag(HUSH, { owner: HUSH, tags: ["daily", HUSH], schedule: "@yearly", onFailure: () => {} }, (d) => {
  const work = d.task(`${HUSH}_work`, { pool: HUSH, outlets: ["orders", HUSH], run: () => HUSH });
  d.task(`${HUSH}_fail`, {
    after: work,
    run: () => {
      throw new FailTask(HUSH);
    },
  });
});
const gate = dag(`${HUSH}_gate`, {}, (d) => {
  d.approval(`${HUSH}_sign`, { prompt: HUSH });
});
const parent = dag(`${HUSH}_parent`, {}, (d) => {
  d.subDag(`${HUSH}_call`, { dag: "sales" });
});
const caller = dag("caller", {}, (d) => {
  d.subDag("call", { dag: gate });
});

describe.each(dialects)("a token limited to some DAGs, on %s", (dialect) => {
  let api: Api;
  let worker: Awaited<ReturnType<typeof startWorker>>;
  let token: string;
  let own: { dag: string; run: string; task: string; backfill: string; asset: string };
  let other: typeof own;
  let before: unknown;
  let after: unknown;

  const backfill = async (dagId: string) => {
    const call = `backfillCreate(dagId: "${dagId}", input: { from: "2020-01-01", to: "2020-01-01" })`;
    const { id } = (await api.change(call, "backfill { id }")).backfill;
    await api.until(`{ backfill(id: "${id}") { state } }`, { state: "COMPLETED" });
    return id;
  };
  const schedule = (dagId: string) =>
    api.change(`scheduleSet(dagId: "${dagId}", id: "named", input: { cron: "@yearly" })`);
  const settled = () => api.until("{ alerts(filter: { states: [PENDING] }) { totalCount } }", { totalCount: 0 });

  /** The answers to every query, with all that can be reached from each. */
  async function walk(as: string, about: typeof own, only?: string[]) {
    const args = {
      dag: `id: "${about.dag}"`,
      run: `id: "${about.run}"`,
      backfill: `id: "${about.backfill}"`,
      schedule: `dagId: "${about.dag}", id: "named"`,
      asset: `name: "${about.asset}"`,
      taskInstance: `task: { runId: "${about.run}", taskId: "${about.task}" }`,
    };
    const answers: Record<string, unknown> = {};
    for (const field of fieldsOf(schema.getQueryType())) {
      if (/^(connection|variable)/.test(field.name) || only?.includes(field.name) === false) continue;
      const given = args[field.name] ?? (field.args.some(({ name }) => name === "first") && "first: 20");
      // Positions in the one feed and heartbeats move on whatever happens.
      for (const [index, selection] of selectEverything(field, ["EventPage.cursor", "Worker.lastSeenAt"]).entries()) {
        const answer = await api.ask(`{ ${field.name}${given ? `(${given})` : ""} ${selection} }`, {}, as);
        if (index === 0 || answer !== null) answers[field.name + (index || "")] = answer;
      }
    }
    return answers;
  }

  beforeAll(async () => {
    api = await startApi(dialect);
    token = await api.mint(`name: "team", role: ADMIN, dagIds: ["sales", "broken", "nightly", "caller"]`);
    const run = await api.run("sales", "SUCCESS", { labels: [{ key: "team", value: "a" }] });
    own = { dag: "sales", run, task: "list", backfill: await backfill("nightly"), asset: "orders" };
    await schedule("sales");
    await api.run("broken", "FAILED");
    await settled();
    before = await walk(token, own);

    await api.change(`poolSet(name: "${HUSH}", input: { slots: 1 })`);
    await api.mint(`name: "${HUSH}", role: VIEWER, dagIds: ["sales", "${HUSH}"]`);
    worker = await startWorker({ url: api.url, token: api.token, dags: [hidden, gate, parent], name: HUSH });
    const hiddenRun = await api.run(HUSH, "FAILED", { labels: [{ key: "team", value: "a" }], idempotencyKey: "sal" });
    other = { dag: HUSH, run: hiddenRun, task: `${HUSH}_work`, backfill: await backfill(HUSH), asset: HUSH };
    await schedule(HUSH);
    await api.run(gate.id, "RUNNING");
    await settled();
    after = await walk(token, own);
  });
  afterAll(async () => {
    await worker?.stop();
    await api?.stop();
  });

  it("gets the same answers whatever other DAGs do", async () => {
    expect(before).toMatchObject({ run: { id: own.run }, runs: { totalCount: 3 }, alerts: { totalCount: 1 } });
    expect(after).toEqual(before);
    expect(JSON.stringify(await walk(api.token, own, ["asset"]))).toContain(HUSH);
  });

  it("finds nothing of another DAG by id or by filter", async () => {
    const nothing = { dag: null, run: null, backfill: null, schedule: null, asset: null, taskInstance: null };
    expect(await walk(token, other, Object.keys(nothing))).toEqual(nothing);
    const lists = [
      `dags(filter: { text: "${HUSH}" })`,
      `runs(filter: { dagIds: ["${HUSH}"] })`,
      `runs(filter: { text: "${other.run}" })`,
      `runs(filter: { backfillId: "${other.backfill}" })`,
      `runs(filter: { labels: [{ key: "team", value: "a" }], states: [FAILED] })`,
      `taskInstances(filter: { runId: "${other.run}" })`,
      `taskInstances(filter: { states: [DEFERRED] })`,
      `taskInstances(filter: { states: [DEFERRED, NONE] })`,
      `xcoms(filter: { runId: "${other.run}" })`,
      `alerts(filter: { runId: "${other.run}" })`,
      `approvals(dagId: "${gate.id}")`,
      `assetEvents(asset: "${HUSH}")`,
      ...["taskInstances", "xcoms", "alerts", "backfills", "auditEntries"].map(
        (list) => `${list}(filter: { dagId: "${HUSH}" })`,
      ),
    ];
    for (const list of lists) {
      expect((await api.ask(`{ ${list} { totalCount } }`)).totalCount, list).toBeGreaterThan(0);
      expect((await api.ask(`{ ${list} { totalCount } }`, {}, token)).totalCount, list).toBe(0);
    }
    // Another DAG's idempotency key must not change what a search for the same text finds.
    expect(await api.ask(`{ runs(filter: { text: "sal" }) { nodes { id } } }`, {}, token)).toEqual({
      nodes: [{ id: own.run }],
    });
  });

  it("is refused changes to another DAG just as to one that does not exist", async () => {
    const calls = ({ dag, run, backfill, asset }: Omit<typeof own, "task">) => [
      ...["dagPause", "dagUnpause", "dagDelete"].map((name) => `${name}(id: "${dag}")`),
      ...["backfillPause", "backfillUnpause", "backfillCancel"].map((name) => `${name}(id: "${backfill}")`),
      ...["schedulePause", "scheduleUnpause", "scheduleDelete"].map((name) => `${name}(dagId: "${dag}", id: "named")`),
      `scheduleSet(dagId: "${dag}", id: "named", input: { cron: "@yearly" })`,
      `runTrigger(dagId: "${dag}")`,
      `runsTrigger(runs: [{ dagId: "sales" }, { dagId: "${dag}" }])`,
      `backfillCreate(dagId: "${dag}", input: { from: "2020-01-01", to: "2020-01-01" }, dryRun: true)`,
      `runsClear(runs: { dagId: "${dag}" })`,
      `runsMark(runs: { runId: "${run}" }, state: SUCCESS)`,
      `runCancel(id: "${run}")`,
      `runsDelete(ids: ["${own.run}", "${run}"])`,
      `approvalAnswer(task: { runId: "${run}", taskId: "sign" })`,
      `runTokenCreate(runId: "${run}")`,
      `assetEventPost(asset: "${asset}")`,
    ];
    const absent = calls({ dag: "none", run: "none", backfill: "none", asset: "none" });
    for (const [index, call] of calls(other).entries()) {
      const refusal = await api.refusal(call, token);
      expect(refusal?.code, call).toMatch(/NOT_FOUND$/);
      const message = refusal.message.replace(/".*"/, '"none"');
      expect({ ...refusal, message }, call).toEqual(await api.refusal(absent[index] as string, token));
    }
  });

  it("may not register another DAG, or one that starts another", async () => {
    const query = "mutation($manifest: JSON!) { dagRegister(manifest: $manifest) { dag { id } } }";
    for (const { manifest } of [gate, caller]) {
      expect((await api.gql(query, { manifest }, token)).errors?.[0]?.extensions.code).toBe("FORBIDDEN");
    }
  });

  it("hears nothing of other DAGs live", async () => {
    const events = api.subscribe("subscription { events { events { dagId } } }", token);
    const changes = api.subscribe("subscription { changes }", token);
    await Promise.all([events.next(), changes.next()]);
    await api.run(HUSH, "FAILED");
    await api.change(`dagPause(id: "nightly")`);
    expect((await changes.next()).value.data.changes).toEqual(["DAG", "AUDIT_ENTRY"]);
    await api.run("sales", "SUCCESS");
    expect((await events.next()).value.data.events.events[0]).toEqual({ dagId: "sales" });
    await Promise.all([events.return?.(), changes.return?.()]);
  });

  it("hears of the pools and assets that its DAGs name, and of no others", async () => {
    const changes = api.subscribe("subscription { changes(kinds: [POOL, ASSET, DAG]) }", token);
    const next = async () => (await changes.next()).value.data.changes;
    await next();
    await api.change(`poolSet(name: "unnamed", input: { slots: 1 })`);
    await api.change(`assetEventPost(asset: "unnamed")`);
    await api.change(`dagPause(id: "sales")`);
    expect(await next()).toEqual(["DAG"]);
    await api.change(`poolSet(name: "shared", input: { slots: 9 })`);
    expect(await next()).toEqual(["POOL"]);
    await api.change(`assetEventPost(asset: "orders")`);
    expect(await next()).toEqual(["ASSET"]);
    await api.change(`dagUnpause(id: "sales")`);
    await changes.return?.();
  });

  it("hears of its own DAGs' deleted runs, and of no other's", async () => {
    const [own, foreign] = [await api.run("sales", "SUCCESS"), await api.run(HUSH, "FAILED")];
    const changes = api.subscribe("subscription { changes(kinds: [RUN, AUDIT_ENTRY]) }", token);
    await changes.next();
    await api.change(`runsDelete(ids: ["${foreign}"])`);
    await api.change(`dagPause(id: "sales")`);
    expect((await changes.next()).value.data.changes).toEqual(["AUDIT_ENTRY"]);
    await api.change(`runsDelete(ids: ["${own}"])`);
    expect((await changes.next()).value.data.changes).toEqual(["RUN", "AUDIT_ENTRY"]);
    await api.change(`dagUnpause(id: "sales")`);
    await changes.return?.();
  });

  it("learns nothing through parents, children or wait reasons", async () => {
    await api.ask("mutation($manifest: JSON!) { dagRegister(manifest: $manifest) { dag { id } } }", {
      manifest: caller.manifest,
    });
    const run = await api.trigger("caller");
    await api.until(`{ run(id: "${run}") { waitingFor { dagId } } }`, { waitingFor: [{ dagId: gate.id }] });
    const parentRun = await api.run(parent.id, "SUCCESS");
    const { children } = await api.ask(`{ run(id: "${run}") { children { nodes { id } } } }`);

    const answers = await walk(token, { ...own, dag: "caller", run, task: "call" });
    expect(answers.run).toMatchObject({ waitingFor: [{ kind: "CHILD_RUN" }], children: { totalCount: 0 } });
    for (const secret of [HUSH, parentRun, children.nodes[0].id]) expect(JSON.stringify(answers)).not.toContain(secret);
  });
});
