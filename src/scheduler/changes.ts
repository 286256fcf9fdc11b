import type { Json, Progress, RunEvent, StoredEvent, TaskEvent } from "../../sdk/contract/index.js";
import { Batch, type Table } from "../store/batch.js";
import { packEvents } from "../store/events.js";
import { TABLES, type XComRow } from "../store/generated/rows.js";
import type { ActiveRun } from "./active-run.js";
import type { Engine } from "./engine.js";
import { getOrAdd } from "./maps.js";
import type { TaskInstance } from "./task-instance.js";
import type { Caller, RunView } from "./types.js";

const EVENTS_PER_GROUP = 500;

export type RunChange = RunView & { events: StoredEvent[] };

/** All that one pass changed, and what may happen once that is committed. */
export class Changes {
  readonly batch = new Batch();
  readonly runs = new Map<ActiveRun, RunChange>();
  /** The runs created under an idempotency key in this pass, which no read can find yet. */
  readonly keyedRuns = new Map<string, ActiveRun>();
  /** The XComs written in this pass, which a second write or a clear must take back. */
  readonly xcoms = new Map<TaskInstance, XComRow[]>();
  readonly afterCommit: (() => void)[] = [];
  /** The ids of the DAGs that lose runs, or go themselves. */
  readonly deletedFrom = new Set<string>();
  readonly delaysMs: number[] = [];
  workersChanged = false;
  readonly #foreignRows = new Map<Table, Map<string, object>>();
  readonly #engine: Engine;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** The run as this pass leaves it. `run` is filled in when the pass is sealed. */
  of(run: ActiveRun): RunChange {
    let change = this.runs.get(run);
    if (!change) {
      change = { dagId: run.dag.id, run: run.row, events: [] };
      this.runs.set(run, change);
    }
    return change;
  }

  runEvent(run: ActiveRun, type: RunEvent["type"]): void {
    this.of(run).events.push({ seq: ++this.#engine.lastSeq, at: this.#engine.now, type, state: run.state });
  }

  taskEvent(instance: TaskInstance, progress?: Progress): void {
    const { state, taskId, mapIndex } = instance;
    const attempt = instance.attempt + (state === "SCHEDULED" && !instance.attemptOpen ? 1 : 0);
    const seq = ++this.#engine.lastSeq;
    const event: TaskEvent = { seq, at: this.#engine.now, type: "TASK_STATE", state, taskId, mapIndex, attempt };
    this.of(instance.run).events.push(progress ? { ...event, type: "TASK_PROGRESS", progress } : event);
  }

  /** Adds an outsider's rows. They replace any with the same key that an earlier command of this pass wrote. */
  write(change: (batch: Batch) => void): void {
    const own = new Batch();
    change(own);
    for (const [table, matches] of own.removals) {
      for (const match of matches) {
        const covers = (row: object): boolean =>
          Object.entries(match).every(([name, value]) => Reflect.get(row, name) === value);
        for (const row of this.#foreignRows.get(table)?.values() ?? [])
          if (covers(row)) this.batch.withdraw(table, row as never);
        this.batch.remove(table, match);
      }
    }
    for (const [table, rows] of [...own.inserts, ...own.puts]) {
      const byKey = getOrAdd(this.#foreignRows, table, () => new Map<string, object>());
      for (const row of rows) {
        const key = JSON.stringify(TABLES[table].key.map((name) => Reflect.get(row, name)));
        this.batch.withdraw(table, byKey.get(key) as never);
        this.batch.put(table, row as never);
        byKey.set(key, row);
      }
    }
  }

  audit({ actor, subject }: Caller, action: string, dagId: string | null, detail: Json): void {
    this.batch.insert("auditEntry", {
      id: this.#engine.newId(),
      actor: JSON.stringify(actor),
      subject: subject ? JSON.stringify(subject) : null,
      action,
      dagId,
      detail: JSON.stringify(detail),
      createdAt: this.#engine.now,
    });
  }

  /** Adds the events to the batch, and freezes the views of the runs. */
  seal(): void {
    const commitSeq = this.#engine.lastSeq;
    for (const [{ row }, change] of this.runs) {
      change.run = { ...row };
      for (let from = 0; from < change.events.length; from += EVENTS_PER_GROUP) {
        const group = change.events.slice(from, from + EVENTS_PER_GROUP);
        const lastSeq = (group.at(-1) as StoredEvent).seq;
        const events = packEvents(group);
        this.batch.insert("eventGroup", { lastSeq, commitSeq, dagKey: row.dagKey, runId: row.id, events });
      }
    }
  }
}
