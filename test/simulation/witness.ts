import { unpackEvents } from "#src/store/events.js";
import { toRow } from "#src/store/index.js";
import type { Poison } from "./poison.js";
import { specOf } from "./releases.js";
import { RepairLedger } from "./repairs.js";
import type { World } from "./world.js";

export const SECRET = "the-password-of-the-simulation";

const describe = ({ seq, type, state, taskId, mapIndex, attempt }, runId: string) =>
  [seq, runId, type, state, taskId, mapIndex, attempt].join(" ");

/** Sees what really happened, and holds it against the product's promises. */
export class Witness {
  /** The run that each idempotency key was acknowledged with. */
  readonly acknowledged = new Map<string, string>();
  readonly seenBySubscriber: string[] = [];
  readonly #starts = new Map<string, number>();
  readonly repairs: RepairLedger;
  /** The digest of the code that each attempt ran. */
  readonly #codeRun = new Map<string, string | undefined>();
  /** What each run's task `once` has returned. */
  readonly #returned = new Map<string, string[]>();
  readonly #running = new Set<string>();
  readonly #published = new Map<number, string>();
  readonly #runs = new Map<string, object>();
  #unchecked = false;
  #inPool = 0;

  constructor(
    readonly world: World,
    readonly db,
    readonly poison: Poison,
    readonly poolSlots: number,
  ) {
    this.repairs = new RepairLedger(world);
  }

  returned(runId: string, value: string) {
    this.#returned.set(runId, [...(this.#returned.get(runId) ?? []), value]);
  }

  /** Returns the function to call when the task's process is dead. */
  taskStarted({ run, task }, worker: string, code: string | undefined) {
    const { world } = this;
    const key = `${run.runId}/${task.taskId}/${task.mapIndex}`;
    const exclusive = run.dagId === "replacing" ? run.params : key;
    const { retries = 0, pool } = specOf(run.dagId, task.taskId);
    const starts = (this.#starts.get(key) ?? 0) + 1;
    this.#starts.set(key, starts);
    const name = `${run.dagId}#${[...this.#runs.keys()].indexOf(run.runId)}.${task.taskId}[${task.mapIndex}]`;
    world.note(`${worker} starts attempt ${task.attempt} of ${name}`);
    const allowed = (retries + 1) * (1 + this.repairs.countFor({ ...run, ...task }));
    world.require(starts <= allowed, `a task with ${retries} retries ran ${starts} times`);
    world.require(!this.#running.has(exclusive), "two attempts of a task, or two runs of one key, overlap");
    const input = task.values?.once;
    world.require(!input || this.#returned.get(run.runId)?.includes(input), "a task got a value that none returned");
    this.#codeRun.set(`${key}/${task.attempt}`, code);
    this.#running.add(exclusive);
    if (pool) world.require(++this.#inPool <= this.poolSlots, "a pool's limit is exceeded");
    return () => {
      world.note(`${name} has stopped`);
      this.#running.delete(exclusive);
      if (pool) this.#inPool--;
    };
  }

  published({ runs, batch }) {
    this.#unchecked = true;
    for (const { run, events } of runs) {
      this.#runs.set(run.id, run);
      for (const event of events) {
        this.world.require(!this.#published.has(event.seq), "an event's sequence was used twice");
        this.#published.set(event.seq, describe(event, run.id));
      }
    }
    const handedOver = (task) => (event) =>
      event.state === "QUEUED" && event.taskId === task.taskId && event.mapIndex === task.mapIndex;
    for (const task of [batch.puts, batch.inserts].flatMap((rows) => [...(rows.get("taskInstance") ?? [])])) {
      const { run, events = [] } = runs.find(({ run }) => run.id === task.runId) ?? {};
      if (events.some(handedOver(task)))
        this.world.require(task.versionKey === run.versionKey, "an attempt was given another version than its run's");
    }
  }

  /** After each commit, every run that the leader holds to be unfinished says what it waits for. */
  checkReasons(scheduler) {
    if (!this.#unchecked) return;
    this.#unchecked = false;
    for (const [id, run] of this.#runs) {
      const { state } = scheduler.activeRun(id) ?? run;
      if (state !== "RUNNING" && state !== "QUEUED") continue;
      const reasons = scheduler.whyRunWaits(run);
      // The reasons of a run that is asleep are read from the store.
      if (reasons instanceof Promise) continue;
      this.world.require(reasons.length > 0, "a run waits without a reason");
    }
  }

  delivered(event) {
    const last = Number.parseInt(this.seenBySubscriber.at(-1) ?? "0", 10);
    this.world.require(event.seq === last + 1, `a subscriber saw event ${event.seq} after ${last}`);
    this.seenBySubscriber.push(describe(event, event.runId));
  }

  async triggerAcknowledged(key: string, runId: string) {
    this.world.require((this.acknowledged.get(key) ?? runId) === runId, "one idempotency key gave two runs");
    this.acknowledged.set(key, runId);
    this.world.require(await this.db.run.findUnique({ where: { id: runId } }), "an acknowledged trigger is not stored");
  }

  unfinishedRuns() {
    return this.db.run.findMany({ where: { state: { in: ["QUEUED", "RUNNING"] }, quarantine: null } });
  }

  async checkHistory(scheduler) {
    await this.#checkEvents();
    await this.#checkAttempts();
    await this.#checkCode();
    await this.#checkQuarantines(scheduler);
    const [xcoms, pieces] = [await this.db.xCom.findMany(), await this.db.piece.findMany()];
    const texts = [...xcoms.map(({ value }) => value), ...pieces.map(({ text }) => text)];
    this.world.require(!texts.some((text) => text.includes(SECRET)), "a secret is stored in the clear");
  }

  async #checkAttempts() {
    const { db, world } = this;
    const rows = await db.attempt.findMany({ orderBy: { number: "asc" } });
    for (const instance of await db.taskInstance.findMany()) {
      const { attempt, attemptOpen } = instance;
      const own = rows.filter((row) => ["runId", "taskId", "mapIndex"].every((key) => row[key] === instance[key]));
      const numbers = [...own.map(({ number }) => number), ...(attemptOpen ? [attempt] : [])];
      const whole = numbers.length === attempt && numbers.every((number, index) => number === index + 1);
      world.require(whole, "an attempt is not recorded exactly once");
    }
  }

  async #checkCode() {
    const { db } = this;
    const codes = new Map((await db.dagVersion.findMany()).map(({ key, code }) => [key, code ?? undefined]));
    const attempts = [
      ...(await db.attempt.findMany()),
      ...(await db.taskInstance.findMany({ where: { attemptOpen: true } })),
    ];
    for (const { runId, taskId, mapIndex, number, attempt = number, versionKey } of attempts) {
      const key = `${runId}/${taskId}/${mapIndex}/${attempt}`;
      const same =
        !this.#codeRun.has(key) || (codes.has(versionKey) && this.#codeRun.get(key) === codes.get(versionKey));
      this.world.require(same, "an attempt ran other code than its recorded version's");
    }
  }

  async #checkQuarantines(scheduler) {
    const { world, db, poison } = this;
    const where = { quarantine: { not: null } };
    for (const run of await db.run.findMany({ where })) {
      world.note("a run is in quarantine");
      world.require(run.id === poison.runId, "a sound run is quarantined");
      if (await db.taskInstance.count({ where: { runId: run.id, error: { contains: "given up when its run" } } }))
        world.note("a quarantined run's attempt was given up");
      if (run.state !== "QUEUED" && run.state !== "RUNNING") continue;
      world.require(
        (await scheduler.whyRunWaits(toRow("run", run)))[0]?.kind === "QUARANTINED",
        "a quarantine has no reason",
      );
    }
    for (const { id } of await db.dag.findMany({ where })) {
      world.note("a DAG is in quarantine");
      world.require(id === poison.dagId, "a sound DAG is quarantined");
    }
  }

  async #checkEvents() {
    const { world, db } = this;
    const groups = await db.eventGroup.findMany();
    const events = groups.flatMap(({ runId, events }) => unpackEvents(events).map((event) => ({ ...event, runId })));
    events.sort((a, b) => a.seq - b.seq);
    const stored = events.map((event) => describe(event, event.runId));
    for (const [seq, text] of this.#published)
      world.require(stored[seq - 1] === text, "a published event is not the stored one");
    world.require(stored.join() === this.seenBySubscriber.join(), "a subscriber did not see the stored sequence");

    this.repairs.check(events);

    const latest = new Map(
      events.map(({ runId, taskId, mapIndex, state }) => [`${runId}/${taskId}/${mapIndex}`, state]),
    );
    const runs = await db.run.findMany();
    for (const { id, state } of runs)
      world.require(latest.get(`${id}/undefined/undefined`) === state, "a run's events end in another state");
    for (const { runId, taskId, mapIndex, state } of await db.taskInstance.findMany()) {
      world.require(
        (latest.get(`${runId}/${taskId}/${mapIndex}`) ?? "NONE") === state,
        "a task's events end in another state",
      );
    }
    const ids = new Set(runs.map(({ id }) => id));
    for (const runId of this.acknowledged.values()) world.require(ids.has(runId), "an acknowledged trigger was lost");
    const slots = runs.flatMap(({ slot }) => (slot ? [Number(slot)] : [])).sort((a, b) => a - b);
    const due = [0, 5, 10, 15].map((second) => Date.parse("2030-01-01T00:00:00Z") + second * 1_000);
    const halted = await db.dag.count({ where: { quarantine: { not: null } } });
    world.require(
      slots.join() === due.slice(0, halted ? slots.length : 4).join(),
      "a scheduled run is missed or doubled",
    );
  }
}
