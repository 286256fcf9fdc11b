// The feed on a real store, with the test in the scheduler's place, so that it decides what is published and when.
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { Feed } from "#src/api/feed/index.js";
import { packEvents } from "#src/store/events.js";
import { Batch } from "#src/store/index.js";
import { collect, type Message } from "../server/support.js";
import { openLeader, rowOf } from "../store/support.js";
import { type Dialect, dialects } from "../support/databases.js";

const DAG_IDS = ["even", "odd"];

async function openFeed(dialect: Dialect) {
  const store = await openLeader(dialect);
  const dags = new Batch();
  for (const [key, id] of DAG_IDS.entries()) {
    dags.insert("dag", rowOf("dag", key, { key, id }));
  }
  await store.commit(dags);

  const scheduler: Message = {
    lastSeq: 0,
    activeRun: () => undefined,
    onCommit(listener: unknown) {
      scheduler.publish = listener;
      return () => {};
    },
    onLeadership(listener: unknown) {
      scheduler.lead = listener;
      return () => {};
    },
  };
  const feed = new Feed({ store, scheduler });
  onTestFinished(() => feed.close());

  /** Stores one event for each step, in order. Gives the function that publishes the commit. */
  async function write(steps: { run: number; state?: string }[]) {
    const byRun = new Map<number, Message[]>();
    for (const { run, state } of steps) {
      const kind = state
        ? { type: "RUN_STATE", state }
        : { type: "TASK_STATE", state: "SUCCESS", taskId: "t", mapIndex: -1, attempt: 1 };
      if (!byRun.has(run)) byRun.set(run, []);
      byRun.get(run)?.push({ seq: ++scheduler.lastSeq, at: 0, ...kind });
    }
    const { lastSeq } = scheduler;
    const batch = new Batch();
    const runs = [...byRun].map(([number, events]) => {
      const state = events.findLast(({ type }) => type === "RUN_STATE")?.state ?? "RUNNING";
      const labels = JSON.stringify({ third: String(number % 3) });
      const run = rowOf("run", number, { id: `run${number}`, dagKey: number % 2, state, labels });
      batch.put("run", run);
      const group = { lastSeq: events.at(-1).seq, commitSeq: lastSeq, events: packEvents(events) };
      batch.insert("eventGroup", { ...group, dagKey: run.dagKey, runId: run.id });
      return { dagId: DAG_IDS[number % 2], run, events };
    });
    await store.commit(batch);
    return () => scheduler.publish({ runs, lastSeq, batch, changed: batch.tables });
  }
  return {
    feed,
    store,
    scheduler,
    write,
    commit: async (steps: Parameters<typeof write>[0]) => (await write(steps))(),
  };
}

async function readUntil(stream: AsyncIterator<Message>, cursor: string) {
  const events: Message[] = [];
  for (;;) {
    const { value } = await stream.next();
    expect(value.events.length).toBeLessThanOrEqual(1_000);
    events.push(...value.events);
    if (value.cursor === cursor) return events;
  }
}

const seqs = (events: Message[]) => events.map(({ seq }) => seq);
const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, index) => from + index);

describe.each(dialects)("on %s", (dialect) => {
  test("a reader gets each wanted event once and in order, however it reads, resumes or pages", async () => {
    const { feed, scheduler, commit } = await openFeed(dialect);
    const selections = [
      { filter: {}, scope: null, wants: () => true },
      { filter: { dagId: "odd" }, scope: null, wants: (run: number) => run % 2 === 1 },
      { filter: {}, scope: new Set(["even"]), wants: (run: number) => run % 2 === 0 },
      { filter: { dagId: "odd", labels: { third: "0" } }, scope: null, wants: (run: number) => run % 6 === 3 },
    ];
    const round = fc.record({
      runs: fc.array(fc.nat(90), { maxLength: 150, size: "max" }),
      reader: fc.constantFrom("idles", "reads", "resumes at a batch", "resumes at an event"),
    });
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...selections), fc.array(round, { maxLength: 6 }), async (selection, rounds) => {
        const { filter, scope, wants } = selection;
        const start = feed.cursor;
        const expected: number[] = [];
        const seen: Message[] = [];
        let stream = await feed.watch(filter, scope);
        for (const { runs, reader } of rounds) {
          // Runs 3 and 6 make sure that every reader has something to read.
          const steps = [...runs, 3, 6];
          expected.push(...steps.flatMap((run, index) => (wants(run) ? [scheduler.lastSeq + index + 1] : [])));
          await commit(steps.map((run) => ({ run })));
          if (reader === "idles") continue;
          const { events, cursor } = (await stream.next()).value;
          const kept = reader === "resumes at an event" ? events.slice(0, 1) : events;
          seen.push(...kept);
          if (reader === "reads") continue;
          await stream.return?.();
          stream = await feed.watch(filter, scope, kept === events ? cursor : (kept[0]?.cursor ?? cursor));
        }
        while (seen.length < expected.length) seen.push(...(await stream.next()).value.events);
        await stream.return?.();
        expect(seqs(seen)).toEqual(expected);

        const paged: Message[] = [];
        for (let page: Message = { cursor: start, hasMore: true }; page.hasMore; paged.push(...page.events)) {
          page = await feed.page(filter, scope, 70, page.cursor);
        }
        expect(paged).toEqual(seen);
      }),
      { seed: 4, numRuns: 25 },
    );
    expect(feed.subscribers).toBe(0);
  });

  test("a reader that falls behind is served from the store, and then live again", async () => {
    const { feed, commit } = await openFeed(dialect);
    const stream = await feed.watch({}, null);
    await stream.next();
    for (let count = 0; count < 6; count++) await commit(range(1, 5_000).map((index) => ({ run: index % 7 })));
    expect(seqs(await readUntil(stream, feed.cursor))).toEqual(range(1, 30_000));
    const next = stream.next();
    await commit([{ run: 1 }]);
    expect(seqs((await next).value.events)).toEqual([30_001]);
  });

  test("a commit that was stored but never published reaches a reader that resumes", async () => {
    const { feed, scheduler, write, commit } = await openFeed(dialect);
    const stream = await feed.watch({}, null);
    const { cursor } = (await stream.next()).value;
    await write([{ run: 1 }]);
    scheduler.lead(false);
    await expect(stream.next()).rejects.toMatchObject({ code: "UNAVAILABLE" });
    scheduler.lead(true);
    await commit([{ run: 1 }]);
    expect(seqs(await readUntil(await feed.watch({}, null, cursor), feed.cursor))).toEqual([1, 2]);
  });

  test("a run's stream waits for an end that is stored but not yet published", async () => {
    const { feed, scheduler, write, commit } = await openFeed(dialect);
    await commit([{ run: 1, state: "RUNNING" }]);
    scheduler.lead(true);
    const publish = await write([{ run: 1 }, { run: 1, state: "SUCCESS" }]);
    const stream = await feed.watch({ runId: "run1" }, null, feed.cursor);
    expect((await stream.next()).value.events).toEqual([]);
    publish();
    expect((await collect(stream)).flatMap(({ events }) => seqs(events))).toEqual([2, 3]);
  });

  test("a pruned cursor has expired, except for a run that still exists", async () => {
    const { feed, store, commit } = await openFeed(dialect);
    const start = feed.cursor;
    await commit([{ run: 1 }, { run: 1, state: "SUCCESS" }]);
    const afterPruned = feed.cursor;
    await commit([{ run: 2 }]);
    const batch = new Batch();
    batch.put("counter", { name: "eventsPrunedThrough", value: 2 });
    await store.commit(batch);

    await expect((await feed.watch({}, null, start)).next()).rejects.toMatchObject({ code: "CURSOR_EXPIRED" });
    await expect(feed.page({}, null, 10, start)).rejects.toMatchObject({ code: "CURSOR_EXPIRED" });
    expect(seqs((await feed.page({}, null, 10, afterPruned)).events)).toEqual([3]);
    expect(seqs((await feed.page({}, null, 10)).events)).toEqual([3]);
    expect(
      (await collect(await feed.watch({ runId: "run1" }, null, start))).flatMap(({ events }) => seqs(events)),
    ).toEqual([1, 2]);
  });
});
