import type { Progress, RunEvent, StoredEvent, TaskEvent } from "../../../sdk/contract/index.js";
import { packEvents } from "../../store/events.js";
import type { Pass } from "../pass/pass.js";
import type { Commit, RunView } from "../types.js";
import type { ActiveRun, TaskInstance } from "./active-run.js";

const EVENTS_PER_GROUP = 500;

type RunChange = Commit["runs"][number];

/** What happened to runs in this pass, for the store and for subscribers. */
export class Events {
  /** The ids of the DAGs that lose runs, or go themselves. */
  deletedFrom = new Set<string>();
  /** For each task that is handed over, how long it had been ready. */
  delaysMs: number[] = [];
  readonly #pass: Pass;
  #runs = new Map<ActiveRun, RunChange>();

  constructor(pass: Pass) {
    this.#pass = pass;
  }

  get changedRuns(): ReadonlyMap<ActiveRun, RunView> {
    return this.#runs;
  }

  /** The run as this pass leaves it. Its row is frozen when the pass is sealed. */
  of(run: ActiveRun): RunChange {
    let change = this.#runs.get(run);
    if (!change) {
      change = { dagId: run.dag.id, run: run.row, events: [], before: undefined };
      this.#runs.set(run, change);
    }
    return change;
  }

  runEvent(run: ActiveRun, type: RunEvent["type"]): void {
    const { counters, now } = this.#pass;
    this.of(run).events.push({ seq: ++counters.eventHighWater, at: now, type, state: run.state });
  }

  taskEvent(instance: TaskInstance, progress?: Progress): void {
    const { state, taskId, mapIndex } = instance;
    const attempt = instance.attempt + (state === "SCHEDULED" && !instance.attemptOpen ? 1 : 0);
    const seq = ++this.#pass.counters.eventHighWater;
    const event: TaskEvent = { seq, at: this.#pass.now, type: "TASK_STATE", state, taskId, mapIndex, attempt };
    this.of(instance.run).events.push(progress ? { ...event, type: "TASK_PROGRESS", progress } : event);
  }

  /** Adds the events to the pass's changes, and freezes the views of the runs. */
  seal(): void {
    const { counters, work } = this.#pass;
    const commitSeq = counters.eventHighWater;
    for (const [run, change] of this.#runs) {
      const { row } = run;
      if (!run.frozenRow || work.has("run", row)) run.frozenRow = { ...row };
      change.run = run.frozenRow;
      for (let from = 0; from < change.events.length; from += EVENTS_PER_GROUP) {
        const group = change.events.slice(from, from + EVENTS_PER_GROUP);
        const lastSeq = (group.at(-1) as StoredEvent).seq;
        work.insert("eventGroup", { lastSeq, commitSeq, dagKey: row.dagKey, runId: row.id, events: packEvents(group) });
      }
    }
  }

  /** Gives the committed pass's news, and begins the next one's. */
  take(): Pick<Commit, "runs" | "delaysMs" | "deletedFrom"> {
    const { delaysMs, deletedFrom } = this;
    const runs: RunChange[] = [];
    for (const [run, change] of this.#runs) {
      change.before = run.committedState;
      run.committedState = undefined;
      if (change.events.length > 0) runs.push(change);
    }
    this.#runs = new Map();
    this.delaysMs = [];
    this.deletedFrom = new Set();
    return { runs, delaysMs, deletedFrom };
  }
}
