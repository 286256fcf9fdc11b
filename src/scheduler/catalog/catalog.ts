import { canonicalJson, DagwireError } from "../../../sdk/contract/index.js";
import { assetConditionOf, assetsIn } from "../../core/assets.js";
import type { DagLinkKind, DagRow, DagVersionRow } from "../../store/generated/rows.js";
import type { Version, VersionCache } from "../../store/versions.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import { DagState } from "./dag-state.js";

export const jsonOrNull = (text: string | undefined): string | null =>
  text === undefined ? null : JSON.stringify(text);

function consumedAssets({ manifest: { schedule } }: Version): string[] {
  return assetsIn((schedule && assetConditionOf(schedule)) ?? { all: [] });
}

/** The DAGs, and the current version of each. */
export class Catalog {
  readonly #pass: Pass;
  readonly #cache: VersionCache;
  readonly #byId = new Map<string, DagState>();
  readonly #byKey = new Map<number, DagState>();
  readonly #current = new Map<number, Version>();
  readonly #consumers = new Map<string, Set<DagState>>();
  /** The DAGs whose consequences have yet to be drawn, and whether each has a new version. */
  readonly #changed = new Map<DagState, boolean>();

  constructor(pass: Pass, cache: VersionCache) {
    this.#pass = pass;
    this.#cache = cache;
  }

  get all(): Iterable<DagState> {
    return this.#byId.values();
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0;
  }

  async load(rows: DagRow[]): Promise<void> {
    this.#cache.clear();
    const versions = await this.versions(rows.flatMap((row) => [row.versionKey, row.unpinnedVersionKey ?? []].flat()));
    for (const row of rows) {
      const latest = versions.get(row.unpinnedVersionKey ?? row.versionKey);
      this.#track(new DagState(row, versions.get(row.versionKey) as Version, latest));
    }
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
    if (dag) return dag;
    throw new DagwireError("DAG_NOT_FOUND", `There is no DAG ${JSON.stringify(id.slice(0, 250))}.`, {
      path: ["dagId"],
    });
  }

  requireInService(id: string): DagState {
    const dag = this.require(id);
    if (!dag.row.removed) return dag;
    throw new DagwireError("CONFLICT", `DAG "${id}" is no longer in the dags folder, so it takes no new runs.`, {
      path: ["dagId"],
    });
  }

  consumersOf(asset: string): Iterable<DagState> {
    return this.#consumers.get(asset) ?? [];
  }

  async versions(keys: number[]): Promise<Map<number, Version>> {
    const found = await this.#cache.get(keys.filter((key) => !this.#current.has(key)));
    for (const key of keys) {
      const current = this.#current.get(key);
      if (current) found.set(key, current);
    }
    // One may have stopped being current during the read.
    return keys.every((key) => found.has(key)) ? found : new Map([...(await this.#cache.get(keys)), ...found]);
  }

  async version(key: number): Promise<Version> {
    return (await this.versions([key])).get(key) as Version;
  }

  /** Adds the DAG whose first version this is. */
  add(version: Version): DagState {
    const { now, work } = this.#pass;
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
      deployed: null,
      unpinnedVersionKey: null,
      quarantine: null,
      scheduledSince: now,
      activeSince: now,
      createdAt: now,
    };
    work.insert("dag", row);
    const dag = new DagState(row, version);
    this.#writeLinks(dag);
    this.#track(dag);
    return dag;
  }

  delete(dag: DagState): void {
    const { work } = this.#pass;
    const dagKey = dag.row.key;
    this.#untrack(dag);
    this.#byId.delete(dag.id);
    this.#byKey.delete(dagKey);
    this.touch(dag);
    work.remove("dag", { key: dagKey });
    for (const table of ["dagLink", "dagVersion", "backfill", "namedSchedule"] as const) work.remove(table, { dagKey });
    this.#pass.keepCounters();
  }

  /** It becomes current too, unless the DAG is pinned. */
  setLatest(dag: DagState, version: Version): void {
    if (dag.latest.row.key === version.row.key) return;
    dag.latest = version;
    if (dag.row.unpinnedVersionKey === null) this.#makeCurrent(dag, version);
    else dag.row.unpinnedVersionKey = version.row.key;
    this.save(dag);
  }

  /** Without a version, lifts the pin. */
  pin(dag: DagState, version: Version | undefined): void {
    dag.row.unpinnedVersionKey = version ? dag.latest.row.key : null;
    this.#makeCurrent(dag, version ?? dag.latest);
    this.save(dag);
  }

  /** `source` is the DAG's deploy, whose workers run its stored code. */
  setOrigin(dag: DagState, source: string | undefined, file: string | undefined): void {
    const origin = { source: jsonOrNull(source), file: jsonOrNull(file) };
    if (dag.row.source === origin.source && dag.row.file === origin.file) return;
    if (dag.row.source !== origin.source) this.#changed.set(dag, true);
    Object.assign(dag.row, origin);
    this.save(dag);
  }

  setDeployed(dag: DagState, deployed: boolean): void {
    if (Boolean(dag.row.deployed) === deployed) return;
    dag.row.deployed = deployed || null;
    this.save(dag);
  }

  /** Changes what a version's row says about its use. */
  updateVersion(
    dag: DagState,
    version: Version,
    change: Partial<Pick<DagVersionRow, "files" | "currentAt" | "subDags">>,
  ): void {
    this.#pass.work.put("dagVersion", Object.assign(version.row, change));
    this.noteFresh(dag, version);
  }

  noteFresh(dag: DagState, version: Version): void {
    dag.freshVersions.push(version);
    this.#pass.afterCommit(() => {
      dag.freshVersions = [];
      this.#cache.add(version);
    });
  }

  /** New code also lifts a quarantine. */
  #makeCurrent(dag: DagState, version: Version): void {
    const { row, version: before } = dag;
    if (row.versionKey === version.row.key) return;
    const { schedule, timezone, owner, description } = version.manifest;
    this.#untrack(dag);
    dag.version = version;
    Object.assign(row, { versionKey: version.row.key, owner: jsonOrNull(owner), description: jsonOrNull(description) });
    // Not a known version: services on two builds take turns at being current whenever they connect again.
    if (row.quarantine !== null && version.row.currentAt === null) this.#liftSoon(dag);
    this.updateVersion(dag, version, { currentAt: this.#pass.now });
    if (canonicalJson([schedule, timezone]) !== canonicalJson([before.manifest.schedule, before.manifest.timezone])) {
      row.scheduledSince = this.#pass.now;
    }
    this.save(dag);
    this.#pass.work.remove("dagLink", { dagKey: row.key });
    this.#writeLinks(dag);
    this.#track(dag);
  }

  /** Unpausing also lifts a quarantine. */
  setPaused(dag: DagState, paused: boolean): void {
    if (dag.row.paused === paused && (paused || dag.row.quarantine === null)) return;
    dag.row.paused = paused;
    if (!paused) dag.row.quarantine = null;
    this.#activityChanged(dag);
  }

  setRemoved(dag: DagState, removed: boolean): void {
    if (dag.row.removed === removed) return;
    dag.row.removed = removed;
    this.#activityChanged(dag);
  }

  quarantine(dag: DagState, reason: string): void {
    dag.row.quarantine = JSON.stringify(reason);
    this.#activityChanged(dag);
  }

  /** The DAG has been given a scheduled or backfill run with this logical date. */
  takeSlot(dag: DagState, slot: number): void {
    dag.slotsTaken++;
    dag.row.latestSlot = Math.max(dag.row.latestSlot ?? slot, slot);
    this.save(dag);
  }

  save(dag: DagState): void {
    this.#pass.work.put("dag", dag.row);
  }

  /** Has the DAG's schedule and limits looked at again before the pass ends. */
  touch(dag: DagState): void {
    if (!this.#changed.has(dag)) this.#changed.set(dag, false);
  }

  takeChanges(): { dag: DagState; newVersion: boolean; deleted: boolean }[] {
    const changes = [...this.#changed].map(([dag, newVersion]) => ({
      dag,
      newVersion,
      deleted: !this.#byKey.has(dag.row.key),
    }));
    this.#changed.clear();
    return changes;
  }

  /** In a later commit, so that a DAG which fails again does not take with it the deploy that brought its new code. */
  #liftSoon(dag: DagState): void {
    const pass = this.#pass;
    pass.afterCommit(() =>
      pass.post(dag.owner, () => {
        if (dag.row.quarantine === null || !this.#byKey.has(dag.row.key)) return;
        dag.row.quarantine = null;
        this.save(dag);
        this.touch(dag);
      }),
    );
  }

  #activityChanged(dag: DagState): void {
    dag.row.activeSince = this.#pass.now;
    this.save(dag);
    this.touch(dag);
  }

  #track(dag: DagState): void {
    this.#byId.set(dag.id, dag);
    this.#byKey.set(dag.row.key, dag);
    this.#current.set(dag.row.versionKey, dag.version);
    for (const asset of consumedAssets(dag.version))
      getOrAdd(this.#consumers, asset, () => new Set<DagState>()).add(dag);
    this.#changed.set(dag, true);
  }

  #untrack(dag: DagState): void {
    this.#current.delete(dag.row.versionKey);
    for (const asset of consumedAssets(dag.version)) this.#consumers.get(asset)?.delete(dag);
  }

  #writeLinks(dag: DagState): void {
    const { tags = [], tasks } = dag.version.manifest;
    const links: [DagLinkKind, string[]][] = [
      ["TAG", tags],
      ["CONSUMES", consumedAssets(dag.version)],
      ["READS", tasks.flatMap(({ inlets }) => inlets ?? [])],
      ["PRODUCES", tasks.flatMap(({ outlets }) => outlets ?? [])],
    ];
    for (const [kind, names] of links) {
      for (const name of new Set(names))
        this.#pass.work.insert("dagLink", { dagKey: dag.row.key, kind, name: JSON.stringify(name) });
    }
  }
}
