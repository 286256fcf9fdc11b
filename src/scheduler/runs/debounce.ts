import { canonicalJson, clampInstant, type JsonText } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { DagState } from "../catalog/dag-state.js";
import { keyParam, shorten } from "../catalog/key-params.js";
import type { Params } from "../catalog/params.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader, RunSnapshot } from "./loader.js";
import type { RunQueues } from "./run-queues.js";

interface Parts {
  pass: Pass;
  runs: RunTable;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: RunReads;
}

/** Stands for a debounced trigger's params, which later triggers replace in its run. */
export const digestOfParams = (given: JsonText): string => shorten(canonicalJson(JSON.parse(given)), 0);

function keyOf({ row, version }: DagState, params: Params): string | undefined {
  const { debounce } = version.manifest;
  return debounce && `${row.key}/${shorten(keyParam(params, debounce.key))}`;
}

/** Folds the triggers that share a value of the DAG's debounce key into one queued run. */
export class Debounce {
  /** The runs opened in this pass, which no read can find yet. */
  readonly #opened = new Map<string, ActiveRun>();

  constructor(private readonly parts: Parts) {}

  /** The stored run that a trigger with these params would join. */
  async find(dag: DagState, params: Params): Promise<RunSnapshot | undefined> {
    const key = keyOf(dag, params);
    const row = key === undefined ? undefined : await this.parts.reads.debouncing(key);
    return row && (await this.parts.loader.snapshots([row], false))[0];
  }

  /** Gives the open run these params, and puts it off. Undefined if there is none. */
  join(
    dag: DagState,
    params: Params,
    stored: RunSnapshot | undefined,
    fields: Pick<RunRow, "runAfter" | "priority">,
    version = dag.version,
  ): ActiveRun | undefined {
    const { runs, queues, loader, lifecycle } = this.parts;
    const key = keyOf(dag, params);
    const known = stored && !runs.get(stored.row.id)?.deleted ? stored : undefined;
    const run = key === undefined ? undefined : (this.#opened.get(key) ?? (known && loader.adopt(known)));
    if (!run || run.row.debounceKey !== key) return undefined;
    queues.vacate(run);
    if (run.version.row.key !== version.row.key) lifecycle.moveTo(run, version);
    lifecycle.setParams(run, params);
    run.row.priority = fields.priority;
    this.#putOff(run, fields.runAfter);
    lifecycle.entered.add(run);
    runs.save(run);
    return run;
  }

  /** Lets later triggers join a new run. */
  open(run: ActiveRun): void {
    const key = keyOf(run.dag, run.row);
    if (key === undefined) return;
    if (this.#opened.size === 0) this.parts.pass.afterCommit(() => this.#opened.clear());
    this.#opened.set(key, run);
    run.row.debounceKey = key;
    this.#putOff(run, run.row.runAfter);
  }

  #putOff({ row, dag }: ActiveRun, notBefore: number): void {
    const { periodMs = 0, maxWaitMs = Number.POSITIVE_INFINITY } = dag.version.manifest.debounce ?? {};
    const runAfter = clampInstant(
      Math.max(notBefore, Math.min(this.parts.pass.now + periodMs, row.createdAt + maxWaitMs)),
    );
    if (row.deadlineAt !== null) row.deadlineAt = clampInstant(row.deadlineAt + runAfter - row.runAfter);
    row.runAfter = runAfter;
  }
}
