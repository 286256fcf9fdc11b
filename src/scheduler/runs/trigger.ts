import { checkInstant, DagwireError, type JsonText, LIMITS, Name, parseWith } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkParams, type Params, sameParams } from "../catalog/params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass, Soon } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { Events } from "../state/events.js";
import type { Caller, RunView, TriggerRequest } from "../types.js";
import { type Debounce, digestOfParams } from "./debounce.js";
import { KeySeries } from "./key-series.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader, RunSnapshot } from "./loader.js";
import type { RunQueues } from "./run-queues.js";

/** A request whose params have been encoded and, if that takes time, checked ahead of the pass. */
export interface Draft extends Omit<TriggerRequest, "params"> {
  given: JsonText;
  ahead?: { version: Version; params: Params | DagwireError; ofEarlierBuild?: boolean };
}

export interface Triggered {
  view: RunView;
  created: boolean;
}

/** A checked request: it makes its run, or finds the one that its key already has. */
type Checked = () => { run: ActiveRun; created: boolean };
/** A run under an idempotency key, and the test of whether other params are those that the key came with. */
type Keyed = { same(given: JsonText): boolean; run?: ActiveRun };
type Stored = { keyed?: Keyed & { snapshot: RunSnapshot }; debouncing?: RunSnapshot };
type Fields = Pick<RunRow, "logicalDate" | "runAfter" | "idempotencyKey" | "labels" | "traceParent" | "priority">;

const TRACE_PARENT = /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/;

interface Parts {
  pass: Pass;
  pieces: Pieces;
  catalog: Catalog;
  events: Events;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  debounce: Debounce;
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
  readonly #series: KeySeries;

  constructor(private readonly parts: Parts) {
    this.#series = new KeySeries(parts.reads);
  }

  /** Creates all the runs or none. */
  trigger(drafts: Draft[], caller: Caller): Soon<() => Triggered[]> {
    const apply = (existing: Stored[]) => (): Triggered[] => {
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
    const { catalog } = this.parts;
    const reads = ({ dagId, idempotencyKey }: Draft): boolean =>
      idempotencyKey !== undefined || catalog.get(dagId)?.version.manifest.debounce !== undefined;
    if (!drafts.some(reads)) return apply([]);
    const read = async (draft: Draft): Promise<Stored> => ({
      keyed: await this.#findKeyed(draft),
      debouncing: await this.#findDebouncing(draft),
    });
    return Promise.all(drafts.map(read)).then(apply);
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

  async #findKeyed({ dagId, idempotencyKey: name }: Draft): Promise<Stored["keyed"]> {
    const { pieces, catalog, loader, reads } = this.parts;
    const dag = catalog.get(dagId);
    if (!dag || !name || name.length > LIMITS.keyLength) return undefined;
    const { debounce } = dag.version.manifest;
    if ((await this.#series.isNew(dag.row.key, name)) && !debounce) return undefined;
    const debounced = debounce && (await reads.debouncedKey(runKeyOf(dag, name)));
    const row = await (debounced ? reads.byId(debounced.runId) : reads.byKey(dag.row.key, JSON.stringify(name)));
    const [snapshot] = row ? await loader.snapshots([row], false) : [];
    if (!snapshot) return undefined;
    if (debounced) return { snapshot, same: (given) => digestOfParams(given) === debounced.params };
    const stored = await pieces.inspect(snapshot.row.givenParams ?? snapshot.row.params, "The params", String);
    return { snapshot, same: (given) => sameParams(snapshot.version, given, stored) };
  }

  async #findDebouncing(draft: Draft): Promise<RunSnapshot | undefined> {
    const dag = this.parts.catalog.get(draft.dagId);
    const params = dag?.version.manifest.debounce && paramsOf(dag, draft);
    return dag && params && !(params instanceof DagwireError) ? this.parts.debounce.find(dag, params) : undefined;
  }

  #check(draft: Draft, stored: Stored | undefined, claimed: Map<string, Keyed>, caller: Caller): Checked {
    const { pass, catalog, queues, loader, debounce } = this.parts;
    const { dagId, idempotencyKey: name, given } = draft;
    const key = name === undefined ? undefined : `${dagId}/${parseWith(Name, name, "The idempotency key")}`;
    const earlier: Keyed | undefined =
      key === undefined
        ? undefined
        : (this.#keyed.get(key) ??
          claimed.get(key) ??
          (stored?.keyed && { ...stored.keyed, run: loader.adopt(stored.keyed.snapshot) }));
    if (earlier) {
      if (earlier.same(given)) return () => ({ run: earlier.run as ActiveRun, created: false });
      const message = `The idempotency key ${JSON.stringify(name)} was already used with other params.`;
      throw new DagwireError("CONFLICT", message, { path: ["idempotencyKey"] });
    }

    const dag = catalog.requireInService(dagId);
    const version = draft.ahead?.ofEarlierBuild ? draft.ahead.version : dag.version;
    const params = paramsOf(dag, draft);
    if (params instanceof DagwireError) throw params;
    const fields = checkFields(draft, pass.now);
    const keyed: Keyed = { same: (other) => sameParams(version, other, given) };
    if (key !== undefined) claimed.set(key, keyed);
    return () => {
      const joined = debounce.join(dag, params, stored?.debouncing, fields, version);
      const run = joined ?? this.#create(dag, params, draft, fields, caller);
      if (name !== undefined && version.manifest.debounce) {
        pass.work.put("runKey", { key: runKeyOf(dag, name), runId: run.row.id, params: digestOfParams(given) });
      }
      queues.enqueue(run);
      keyed.run = run;
      return { run, created: !joined };
    };
  }

  #create(
    dag: DagState,
    params: Params,
    { labels, scheduled, ahead }: Draft,
    fields: Fields,
    caller: Caller,
  ): ActiveRun {
    const { pass, lifecycle, debounce } = this.parts;
    const run = lifecycle.create(dag, params, {
      type: "MANUAL",
      version: ahead?.ofEarlierBuild ? ahead.version : undefined,
      triggeredBy: JSON.stringify(caller.actor),
      ...fields,
      ...(scheduled && { type: "SCHEDULED", intervalStart: scheduled.start, intervalEnd: scheduled.end }),
    });
    debounce.open(run);
    for (const [label, value] of labels ? Object.entries(labels) : []) {
      pass.work.insert("runLabel", { runId: run.row.id, key: JSON.stringify(label), value: JSON.stringify(value) });
    }
    return run;
  }
}

const runKeyOf = ({ row }: DagState, idempotencyKey: string): string => `${row.key}/${JSON.stringify(idempotencyKey)}`;

function paramsOf({ version }: DagState, { ahead, given }: Draft): Params | DagwireError {
  try {
    return ahead?.version === version || ahead?.ofEarlierBuild ? ahead.params : checkParams(version, given);
  } catch (error) {
    if (error instanceof DagwireError) return error;
    throw error;
  }
}

function checkFields(draft: Draft, now: number): Fields {
  const { idempotencyKey, labels, traceParent, priority = 0 } = draft;
  if (!Number.isInteger(priority) || Math.abs(priority) > LIMITS.priority) {
    const message = `The priority must be a whole number between -${LIMITS.priority} and ${LIMITS.priority}.`;
    throw new DagwireError("INVALID_INPUT", message, { path: ["priority"] });
  }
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
    priority: priority || null,
    idempotencyKey: idempotencyKey === undefined ? null : JSON.stringify(idempotencyKey),
    labels: entries.length > 0 ? JSON.stringify(labels) : null,
    traceParent: traceParent !== undefined && TRACE_PARENT.test(traceParent) ? traceParent : null,
  };
}
