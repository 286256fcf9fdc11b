import type { FolderContents } from "./folder-contents.js";
import type { FolderLoader, LoadedFile } from "./folder-loader.js";
import { type FolderScan, scanFolder } from "./scan.js";
import { isOutdated, type Stamps, stampOf, statOf } from "./stamps.js";

const MIN_INTERVAL_MS = 500;
const MAX_INTERVAL_MS = 750;
/** A change is acted on once the files have stood still for this long, so that a half-written one is not loaded. */
const QUIET_MS = 40;
const MAX_QUIET_WAITS = 10;
/** A DAG that has gone from the folder is removed only once no file has come or gone for this long. */
const SETTLING_MS = 5_000;
/** After this long, a file that is still loading shows as an import error, and the others are served without it. */
const PATIENCE_MS = 2_000;
/** A file can fail for a passing reason, such as a service that it calls. The pause doubles with each failure. */
const FIRST_RETRY_MS = 10_000;
const LAST_RETRY_MS = 600_000;
/** A file whose inputs change this often in a row while it loads probably writes them itself. */
const MAX_OVERTAKEN = 2;

interface Tracked {
  stamps: Stamps;
  /** The round that is loading it. The results of any other are out of date. */
  round?: Round;
  failures: number;
  /** How many of its loads in a row were out of date by the time that they ended. */
  overtaken: number;
  retryAt?: number;
  /** The ids of its DAGs. */
  ids?: string;
}

export interface WatcherListener {
  /** A file that a DAG uses has been edited, and is about to be loaded. */
  edited(): void;
  /** The contents have changed. */
  changed(): void;
}

interface Round {
  number: number;
  paths: Set<string>;
  load?: { cancel(): void };
  overdue?: NodeJS.Timeout;
}

/**
 * Keeps the contents up to date by polling. The system's notifications do not reach network and container mounts,
 * and miss the swap of a link by which Kubernetes and git-sync deploy.
 */
export class FolderWatcher {
  /** While true, the folder may be half written: what it lacks is not yet taken to be gone. */
  settling = true;
  private readonly tracked = new Map<string, Tracked>();
  private readonly rounds = new Set<Round>();
  private lastRound = 0;
  private timer: NodeJS.Timeout | undefined;
  private lastChanges = "";
  private quietWaits = 0;
  /** Unset while the folder has never had a file, as before its first sync. */
  private settledAt: number | undefined;
  /** Nothing is published before the whole folder has had its chance. */
  private loaded = false;

  constructor(
    private readonly folder: string,
    private readonly contents: FolderContents,
    private readonly loader: FolderLoader,
    private readonly listener: WatcherListener,
  ) {
    const scan = scanFolder(folder);
    this.reload(scan, scan.files, []);
  }

  /** Whether some file has neither loaded nor failed yet. */
  get loading(): boolean {
    return this.rounds.size > 0 || [...this.tracked.values()].some(({ overtaken }) => overtaken > 0);
  }

  close(): void {
    clearTimeout(this.timer);
    for (const round of this.rounds) this.endRound(round);
  }

  private poll(): void {
    const startedAt = performance.now();
    const scan = scanFolder(this.folder);
    // A folder that is away, as between two steps of a deploy, is waited for.
    if (!statOf(this.folder)) {
      if (this.settledAt !== undefined) this.settledAt = startedAt + SETTLING_MS;
      this.pollAfter(MIN_INTERVAL_MS);
      return;
    }
    const stamps = new Map<string, string>();
    const stampNow = (path: string): string =>
      stamps.get(path) ?? (stamps.set(path, stampOf(path)).get(path) as string);
    const present = new Set(scan.files);
    const removed = [...this.tracked.keys()].filter((path) => !present.has(path));
    let edited = removed.length > 0;
    const changed = scan.files.filter((path) => {
      const tracked = this.tracked.get(path);
      const known = Object.entries(tracked?.stamps ?? { [path]: "" });
      const differing = known.filter(([dependency, stamp]) => isOutdated(stamp, stampNow(dependency)));
      if (tracked && differing.length > 0) tracked.failures = 0;
      edited ||= differing.length > 0;
      return differing.length > 0 || startedAt > (tracked?.retryAt ?? startedAt);
    });

    if (this.settling && removed.length === 0 && startedAt > (this.settledAt ?? startedAt) && this.isWhole(changed)) {
      this.settling = false;
      this.contents.forgetDropped();
      this.listener.changed();
    }
    if (changed.length + removed.length === 0) {
      const costMs = performance.now() - startedAt;
      this.pollAfter(Math.max(MIN_INTERVAL_MS, Math.min(MAX_INTERVAL_MS, costMs * 200), costMs * 10));
      return;
    }
    if (edited) this.listener.edited();
    const changes = [...stamps.values()].join();
    const quiet = changes === this.lastChanges || ++this.quietWaits > MAX_QUIET_WAITS;
    this.lastChanges = changes;
    if (quiet) this.reload(scan, changed, removed);
    else this.pollAfter(QUIET_MS);
  }

  /** Whether no file is on its way that may bring back a DAG that seems to have gone. */
  private isWhole(changed: string[]): boolean {
    return changed.every((path) => this.tracked.has(path));
  }

  private unsettle(): void {
    this.settling = true;
    this.settledAt = performance.now() + SETTLING_MS;
  }

  private pollAfter(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), delayMs);
  }

  // Polling rests until the round has settled, so that one change to several files is published in one step.
  private reload(scan: FolderScan, paths: string[], removed: string[]): void {
    this.quietWaits = 0;
    const round: Round = { number: ++this.lastRound, paths: new Set(paths) };
    this.rounds.add(round);
    for (const path of [...paths, ...removed]) this.release(path);
    for (const path of removed) {
      this.tracked.delete(path);
      this.contents.remove(path, round.number);
      this.unsettle();
    }
    for (const path of paths) {
      const { failures = 0, overtaken = 0, ids } = this.tracked.get(path) ?? {};
      if (!this.tracked.has(path)) this.unsettle();
      this.tracked.set(path, { stamps: { [path]: stampOf(path) }, round, failures, overtaken, ids });
    }

    round.load = this.loader.load(scan, paths, {
      loaded: (path, loaded) => this.fileLoaded(round, path, loaded),
      settled: (slow) => {
        for (const { path, stamps } of slow) {
          const tracked = this.tracked.get(path);
          if (tracked?.round === round) tracked.stamps = { ...stamps, ...tracked.stamps };
        }
        this.settled(round);
      },
    });
  }

  private fileLoaded(round: Round, path: string, loaded: LoadedFile): void {
    const tracked = this.tracked.get(path);
    if (tracked?.round !== round) return;
    round.paths.delete(path);
    tracked.round = undefined;
    tracked.stamps = { ...loaded.stamps, [path]: tracked.stamps[path] as string };
    if ("error" in loaded) {
      const pauseMs = Math.min(FIRST_RETRY_MS * 2 ** tracked.failures++, LAST_RETRY_MS);
      if (!loaded.hangs) tracked.retryAt = performance.now() + pauseMs;
    } else if (loaded.againInMs !== undefined) tracked.retryAt = performance.now() + loaded.againInMs;

    if ("dags" in loaded && loaded.overtaken) {
      if (tracked.overtaken++ < MAX_OVERTAKEN) {
        tracked.retryAt = 0;
        return;
      }
      for (const file in loaded.stamps) if (file !== path) tracked.stamps[file] = stampOf(file);
    }
    tracked.overtaken = 0;
    const ids = "dags" in loaded ? loaded.dags.map(({ manifest }) => manifest.id).join() : tracked.ids;
    if (ids !== tracked.ids) this.unsettle();
    tracked.ids = ids;
    this.contents.update(path, loaded, round.number);
  }

  private settled(round: Round): void {
    if (round.paths.size === 0) this.endRound(round);
    else round.overdue ??= setTimeout(() => this.reportOverdue(round), PATIENCE_MS);
    if (this.loaded || round.paths.size === 0) this.publish();
  }

  private reportOverdue(round: Round): void {
    const error = "It is taking long to load, and may hang. Move slow work from its top level into a task.";
    for (const path of round.paths) this.contents.update(path, { error, stamps: {} }, round.number);
    this.publish();
  }

  private publish(): void {
    this.loaded = true;
    this.pollAfter(MIN_INTERVAL_MS);
    this.listener.changed();
  }

  /** Takes a file away from the round that is still loading an older version of it. */
  private release(path: string): void {
    const round = this.tracked.get(path)?.round;
    round?.paths.delete(path);
    if (round?.paths.size === 0) this.endRound(round);
  }

  private endRound(round: Round): void {
    clearTimeout(round.overdue);
    round.load?.cancel();
    this.rounds.delete(round);
  }
}
