import { checkInstant, DagwireError, type JsonText, LIMITS, Name, parseWith } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import { checkParams, type Params, sameParams } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass, Soon } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { Caller, RunView, TriggerRequest } from "../types.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader, RunSnapshot } from "./loader.js";
import type { RunQueues } from "./run-queues.js";

/** A request whose params have been encoded and, if that takes time, checked ahead of the pass. */
export interface Draft extends Omit<TriggerRequest, "params"> {
  given: JsonText;
  ahead?: { version: Version; params: Params | DagwireError };
}

export interface Triggered {
  view: RunView;
  created: boolean;
}

/** A checked request: it makes its run, or finds the one that its key already has. */
type Checked = () => { run: ActiveRun; created: boolean };
type Existing = { snapshot: RunSnapshot; given: JsonText };
type Keyed = { version: Version; given: JsonText; run?: ActiveRun };
type Fields = Pick<RunRow, "logicalDate" | "runAfter" | "idempotencyKey" | "labels" | "traceParent">;

const TRACE_PARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

interface Parts {
  pass: Pass;
  pieces: Pieces;
  catalog: Catalog;
  events: Events;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  reads: RunReads;
}

/** An error's path starts with the index of the request at fault. */
export function atIndex<Result>(index: number, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof DagwireError)) throw error;
    throw new DagwireError(error.code, error.message, { path: [String(index), ...(error.path ?? [])] });
  }
}

/** Creates the runs that callers ask for. */
export class Triggers {
  /** The runs created under an idempotency key in this pass, which no read can find yet. */
  readonly #keyed = new Map<string, Keyed>();

  constructor(private readonly parts: Parts) {}

  /** Creates all the runs or none. */
  trigger(drafts: Draft[], caller: Caller): Soon<() => Triggered[]> {
    const apply = (existing: (Existing | undefined)[]) => (): Triggered[] => {
      const claimed = new Map<string, Keyed>();
      const checked = drafts.map((draft, index) =>
        atIndex(index, () => this.#check(draft, existing[index], claimed, caller)),
      );
      const made = checked.map((make) => make());
      if (claimed.size > 0 && this.#keyed.size === 0) this.parts.pass.afterCommit(() => this.#keyed.clear());
      for (const [key, keyed] of claimed) this.#keyed.set(key, keyed);
      this.#audit(made, caller);
      return made.map(({ run, created }) => ({ view: this.parts.events.of(run), created }));
    };
    if (drafts.every(({ idempotencyKey }) => idempotencyKey === undefined)) return apply([]);
    return Promise.all(drafts.map((draft) => this.#findExisting(draft))).then(apply);
  }

  /** One entry for each DAG that got a run. */
  #audit(made: ReturnType<Checked>[], caller: Caller): void {
    const byDag = new Map<string, string[]>();
    for (const { run, created } of made) if (created) getOrAdd(byDag, run.dag.id, (): string[] => []).push(run.row.id);
    for (const [dagId, runIds] of byDag) {
      if (made.length > 1) this.parts.pass.audit(caller, "runsTrigger", dagId, { runIds });
      else this.parts.pass.audit(caller, "runTrigger", dagId, { runId: runIds.join() });
    }
  }

  async #findExisting({ dagId, idempotencyKey }: Draft): Promise<Existing | undefined> {
    const { pieces, catalog, loader, reads } = this.parts;
    const dag = catalog.get(dagId);
    if (!dag || !idempotencyKey || idempotencyKey.length > LIMITS.keyLength) return undefined;
    const row = await reads.byKey(dag.row.key, JSON.stringify(idempotencyKey));
    const [snapshot] = row ? await loader.snapshots([row], false) : [];
    if (!snapshot) return undefined;
    return {
      snapshot,
      given: await pieces.inspect(snapshot.row.givenParams ?? snapshot.row.params, "The params", String),
    };
  }

  #check(draft: Draft, stored: Existing | undefined, claimed: Map<string, Keyed>, caller: Caller): Checked {
    const { pass, catalog, queues, loader, lifecycle } = this.parts;
    const { dagId, idempotencyKey: name, given, ahead, scheduled } = draft;
    const key = name === undefined ? undefined : `${dagId}/${parseWith(Name, name, "The idempotency key")}`;
    const earlier: Keyed | undefined =
      key === undefined
        ? undefined
        : (this.#keyed.get(key) ??
          claimed.get(key) ??
          (stored && { ...stored.snapshot, given: stored.given, run: loader.adopt(stored.snapshot) }));
    if (earlier) {
      if (sameParams(earlier.version, given, earlier.given))
        return () => ({ run: earlier.run as ActiveRun, created: false });
      const message = `The idempotency key ${JSON.stringify(name)} was already used with other params.`;
      throw new DagwireError("CONFLICT", message, { path: ["idempotencyKey"] });
    }

    const dag = catalog.requireInService(dagId);
    const params = ahead?.version === dag.version ? ahead.params : checkParams(dag.version, given);
    if (params instanceof DagwireError) throw params;
    const fields = checkFields(draft, pass.now);
    const keyed: Keyed = { version: dag.version, given };
    if (key !== undefined) claimed.set(key, keyed);
    return () => {
      const run = lifecycle.create(dag, params, {
        type: "MANUAL",
        triggeredBy: JSON.stringify(caller.actor),
        ...fields,
        ...(scheduled && { type: "SCHEDULED", intervalStart: scheduled.start, intervalEnd: scheduled.end }),
      });
      queues.enqueue(run);
      for (const [label, value] of draft.labels ? Object.entries(draft.labels) : []) {
        pass.work.insert("runLabel", { runId: run.row.id, key: JSON.stringify(label), value: JSON.stringify(value) });
      }
      keyed.run = run;
      return { run, created: true };
    };
  }
}

function checkFields(draft: Draft, now: number): Fields {
  const { idempotencyKey, labels, traceParent } = draft;
  const entries = labels ? Object.entries(labels) : [];
  if (entries.length > LIMITS.labelsPerRun) {
    throw new DagwireError("LIMIT_EXCEEDED", `A run can have at most ${LIMITS.labelsPerRun} labels.`, {
      path: ["labels"],
    });
  }
  for (const [key, value] of entries) {
    parseWith(Name, key, "A label's key");
    if (value !== "") parseWith(Name, value, `The value of the label ${JSON.stringify(key)}`);
  }
  const runAfter = Math.max(now, checkInstant(draft.runAfter ?? now, "runAfter"));
  return {
    logicalDate: checkInstant(draft.logicalDate ?? runAfter, "logicalDate"),
    runAfter,
    idempotencyKey: idempotencyKey === undefined ? null : JSON.stringify(idempotencyKey),
    labels: entries.length > 0 ? JSON.stringify(labels) : null,
    traceParent: traceParent !== undefined && TRACE_PARENT.test(traceParent) ? traceParent : null,
  };
}
