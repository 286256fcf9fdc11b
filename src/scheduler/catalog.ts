import { LRUCache } from "lru-cache";
import { canonicalJson, DagwireError } from "../../sdk/contract/index.js";
import type { DagLinkRow, DagRow, ImportErrorRow } from "../store/generated/rows.js";
import type { StoredState } from "../store/scheduler-reads.js";
import { DagState } from "./dag-state.js";
import type { Engine } from "./engine.js";
import { consumedAssets } from "./schedules.js";
import { Version } from "./version.js";

/** After a start, workers with newer code get this long to come back before older code counts as a rollback. */
const ROLLBACK_GRACE_MS = 3_000;

const jsonOrNull = (text: string | undefined): string | null => (text === undefined ? null : JSON.stringify(text));

/** The DAGs, and which version of each is current. */
export class Catalog {
  lastDagKey = 0;
  lastVersionKey = 0;
  /** By id. */
  readonly importErrors = new Map<string, ImportErrorRow>();
  readonly #engine: Engine;
  readonly #byId = new Map<string, DagState>();
  readonly #byKey = new Map<number, DagState>();
  readonly #current = new Map<number, Version>();
  readonly #older = new LRUCache<number, Version>({ max: 200 });
  #graceUntil = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  get all(): Iterable<DagState> {
    return this.#byId.values();
  }

  async load(stored: StoredState): Promise<void> {
    this.lastDagKey = stored.lastDagKey;
    this.lastVersionKey = stored.lastVersionKey;
    for (const row of stored.importErrors) this.importErrors.set(row.id, row);
    const versions = await this.versions(stored.dags.map(({ versionKey }) => versionKey));
    this.#graceUntil = this.#engine.options.clock.now() + ROLLBACK_GRACE_MS;
    for (const row of stored.dags)
      this.#track(new DagState(this.#engine, row, versions.get(row.versionKey) as Version));
  }

  get(id: string): DagState | undefined {
    return this.#byId.get(id);
  }

  findByKey(key: number): DagState | undefined {
    return this.#byKey.get(key);
  }

  byKey(key: number): DagState {
    const dag = this.#byKey.get(key);
    if (!dag) throw new DagwireError("DAG_NOT_FOUND", "The DAG has been deleted.");
    return dag;
  }

  require(id: string): DagState {
    const dag = this.#byId.get(id);
    if (!dag)
      throw new DagwireError("DAG_NOT_FOUND", `There is no DAG ${JSON.stringify(id.slice(0, 250))}.`, {
        path: ["dagId"],
      });
    return dag;
  }

  requireInService(id: string): DagState {
    const dag = this.require(id);
    if (!dag.row.removed) return dag;
    throw new DagwireError("CONFLICT", `DAG "${id}" is no longer in the dags folder, so it takes no new runs.`, {
      path: ["dagId"],
    });
  }

  async versions(keys: number[]): Promise<Map<number, Version>> {
    const found = new Map<number, Version>();
    const missing = new Set<number>();
    for (const key of keys) {
      const known = this.#current.get(key) ?? this.#older.get(key);
      if (known) found.set(key, known);
      else missing.add(key);
    }
    for (const row of await this.#engine.reads.versions([...missing])) {
      const version = new Version(row);
      found.set(row.key, version);
      this.#older.set(row.key, version);
    }
    return found;
  }

  async version(key: number): Promise<Version> {
    return (await this.versions([key])).get(key) as Version;
  }

  /** Adds the DAG whose first version this is. */
  add(version: Version): DagState {
    const { now, changes } = this.#engine;
    const { id, paused = false, owner, description } = version.manifest;
    const row: DagRow = {
      key: version.row.dagKey,
      id,
      versionKey: version.row.key,
      versionCount: 1,
      paused,
      removed: false,
      source: null,
      file: null,
      owner: jsonOrNull(owner),
      description: jsonOrNull(description),
      lastIntervalStart: null,
      lastIntervalEnd: null,
      latestSlot: null,
      nextRunAt: null,
      pendingAssets: null,
      quarantine: null,
      deployed: null,
      unpinnedVersionKey: null,
      scheduledSince: now,
      activeSince: now,
      createdAt: now,
    };
    changes.batch.insert("dag", row);
    const dag = new DagState(this.#engine, row, version);
    this.#writeLinks(dag);
    this.#track(dag);
    this.#engine.facts.dagAdded(id);
    return dag;
  }

  delete(dag: DagState): void {
    const { batch } = this.#engine.changes;
    const dagKey = dag.row.key;
    this.#untrack(dag);
    this.#byId.delete(dag.id);
    this.#byKey.delete(dagKey);
    batch.withdraw("dag", dag.row);
    batch.remove("dag", { key: dagKey });
    for (const table of ["dagLink", "dagVersion", "backfill"] as const) batch.remove(table, { dagKey });
    this.#engine.keepHighWater();
  }

  makeCurrent(dag: DagState, version: Version): void {
    const { row, version: before } = dag;
    if (row.versionKey === version.row.key) return;
    const { schedule, timezone, owner, description } = version.manifest;
    this.#untrack(dag);
    dag.version = version;
    Object.assign(row, { versionKey: version.row.key, owner: jsonOrNull(owner), description: jsonOrNull(description) });
    if (canonicalJson([schedule, timezone]) !== canonicalJson([before.manifest.schedule, before.manifest.timezone])) {
      row.scheduledSince = this.#engine.now;
    }
    dag.save();
    for (const link of dag.freshLinks) this.#engine.changes.batch.withdraw("dagLink", link);
    this.#engine.changes.batch.remove("dagLink", { dagKey: row.key });
    this.#writeLinks(dag);
    this.#track(dag);
    this.#engine.admission.loosen(dag.quota, true);
    this.#engine.workers.routesChanged();
  }

  setPaused(dag: DagState, paused: boolean): void {
    const { dispatcher, backfills } = this.#engine;
    if (dag.row.paused === paused) return;
    dag.row.paused = paused;
    dag.pauseGate.limit = paused ? 0 : Number.POSITIVE_INFINITY;
    dispatcher.loosen(dag.pauseGate);
    backfills.loosenAll(dag);
    this.#activityChanged(dag);
  }

  setRemoved(dag: DagState, removed: boolean): void {
    if (dag.row.removed === removed) return;
    dag.row.removed = removed;
    this.#activityChanged(dag);
  }

  /** The versions of a DAG that live workers host. One that is draining counts only while it is alone. */
  hostedVersions(dagId: string): Version[] {
    const hosts = this.#engine.workers.all.filter(({ hosted }) => hosted.has(dagId));
    const staying = hosts.filter(({ draining }) => !draining);
    return (staying.length > 0 ? staying : hosts).flatMap(({ hosted }) => hosted.get(dagId) ?? []);
  }

  /** Makes the newest hosted version of each DAG current, and notices the DAGs that have left their folder. */
  reconsider(dagIds: Iterable<string>, certain = false): void {
    const { now, timers, workers } = this.#engine;
    const postponed: string[] = [];
    for (const id of dagIds) {
      const dag = this.#byId.get(id);
      if (!dag) continue;
      const [newest] = this.hostedVersions(id).sort((a, b) => b.row.number - a.row.number);
      const { source, file } = dag.row;
      const broken = (): boolean =>
        [...this.importErrors.values()].some((error) => error.source === source && error.file === file);
      const gone =
        !newest &&
        source !== null &&
        !dag.row.removed &&
        !broken() &&
        workers.all.some((worker) => worker.ready && jsonOrNull(worker.source) === source && !worker.rejected.has(id));
      const stepsBack = gone || (newest !== undefined && newest.row.number < dag.version.row.number);
      if (stepsBack && !certain && now < this.#graceUntil) postponed.push(id);
      else if (newest) {
        this.makeCurrent(dag, newest);
        this.setRemoved(dag, false);
      } else if (gone) this.setRemoved(dag, true);
    }
    if (postponed.length > 0) timers.add(this.#graceUntil, () => this.reconsider(postponed));
  }

  #activityChanged(dag: DagState): void {
    dag.row.activeSince = this.#engine.now;
    dag.save();
    this.#engine.schedules.plan(dag);
    this.#engine.admission.loosen(dag.quota);
  }

  #track(dag: DagState): void {
    this.#byId.set(dag.id, dag);
    this.#byKey.set(dag.row.key, dag);
    this.#current.set(dag.row.versionKey, dag.version);
    this.#engine.schedules.listen(dag);
    this.#engine.schedules.plan(dag);
  }

  #untrack(dag: DagState): void {
    this.#current.delete(dag.row.versionKey);
    this.#older.set(dag.row.versionKey, dag.version);
    this.#engine.schedules.stopListening(dag);
  }

  #writeLinks(dag: DagState): void {
    const { tags = [], tasks } = dag.version.manifest;
    const names = {
      TAG: tags,
      CONSUMES: consumedAssets(dag.version),
      PRODUCES: tasks.flatMap(({ outlets }) => outlets ?? []),
    };
    dag.freshLinks = Object.entries(names).flatMap(([kind, list]) =>
      [...new Set(list)].map(
        (name): DagLinkRow => ({ dagKey: dag.row.key, kind: kind as "TAG", name: JSON.stringify(name) }),
      ),
    );
    for (const link of dag.freshLinks) this.#engine.changes.batch.insert("dagLink", link);
  }
}
