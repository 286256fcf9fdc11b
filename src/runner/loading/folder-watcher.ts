import type { Stamps } from "../messages.js";
import type { Watchdog } from "../supervision/watchdog.js";
import type { FolderContents } from "./folder-contents.js";
import { Inspector } from "./inspector.js";
import { listDagFiles } from "./scan.js";
import { stampOf } from "./stamps.js";

const MIN_INTERVAL_MS = 500;
const MAX_INTERVAL_MS = 750;
/** A change is acted on once the files have stood still for this long, so that a half-written one is not loaded. */
const QUIET_MS = 40;
const MAX_QUIET_WAITS = 10;
/** After this long, a file that is still loading shows as an import error, and the others are served without it. */
const PATIENCE_MS = 2_000;
/** A file can fail for a passing reason, such as a service that it calls. The pause doubles with each failure. */
const FIRST_RETRY_MS = 10_000;
const LAST_RETRY_MS = 600_000;

interface Tracked {
  stamps: Stamps;
  /** The round that is loading it. The results of any other are out of date. */
  round?: Round;
  failures: number;
  retryAt?: number;
}

interface Round {
  inspector?: Inspector;
  paths: Set<string>;
  overdue?: NodeJS.Timeout;
}

/**
 * Keeps a folder's contents up to date. It polls: change notifications do not reach network and container mounts,
 * and miss the swap of a link by which Kubernetes and git-sync deploy.
 */
export class FolderWatcher {
  private readonly tracked = new Map<string, Tracked>();
  private readonly rounds = new Set<Round>();
  private timer: NodeJS.Timeout | undefined;
  private lastChanges = "";
  private quietWaits = 0;
  /** Nothing is published before the whole folder has had its chance, or DAGs would seem to have been removed. */
  private loaded = false;

  constructor(
    private readonly folder: string,
    private readonly contents: FolderContents,
    private readonly watchdog: Watchdog,
    private readonly onChange: () => void,
  ) {
    this.reload(listDagFiles(folder), []);
  }

  /** Whether some file has neither loaded nor failed yet. */
  get loading(): boolean {
    return this.rounds.size > 0;
  }

  close(): void {
    clearTimeout(this.timer);
    for (const round of this.rounds) this.endRound(round);
  }

  private poll(): void {
    const startedAt = performance.now();
    const stamps = new Map<string, string>();
    const stampNow = (path: string): string =>
      stamps.get(path) ?? (stamps.set(path, stampOf(path)).get(path) as string);
    const present = new Set(listDagFiles(this.folder));
    const removed = [...this.tracked.keys()].filter((path) => !present.has(path));
    const changed = [...present].filter((path) => {
      const tracked = this.tracked.get(path);
      const known = Object.entries(tracked?.stamps ?? { [path]: "" });
      const differing = known.filter(([dependency, stamp]) => stampNow(dependency) !== stamp);
      if (tracked && differing.length > 0) tracked.failures = 0;
      return differing.length > 0 || startedAt > (tracked?.retryAt ?? startedAt);
    });

    if (changed.length + removed.length === 0) {
      const costMs = performance.now() - startedAt;
      this.pollAfter(Math.max(MIN_INTERVAL_MS, Math.min(MAX_INTERVAL_MS, costMs * 200), costMs * 10));
      return;
    }
    const changes = [...stamps.values()].join();
    const quiet = changes === this.lastChanges || ++this.quietWaits > MAX_QUIET_WAITS;
    this.lastChanges = changes;
    if (quiet) this.reload(changed, removed);
    else this.pollAfter(QUIET_MS);
  }

  private pollAfter(delayMs: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.poll(), delayMs);
  }

  // Polling rests until the round has settled, so that a renamed file's DAGs never seem to be gone.
  private reload(paths: string[], removed: string[]): void {
    this.quietWaits = 0;
    const round: Round = { paths: new Set(paths) };
    this.rounds.add(round);
    for (const path of [...paths, ...removed]) this.release(path);
    for (const path of removed) {
      this.tracked.delete(path);
      this.contents.remove(path);
    }
    for (const path of paths) {
      const failures = this.tracked.get(path)?.failures ?? 0;
      this.tracked.set(path, { stamps: { [path]: stampOf(path) }, round, failures });
    }

    round.inspector = new Inspector(this.folder, paths, this.watchdog, {
      inspected: (path, inspection) => {
        const tracked = this.tracked.get(path);
        if (tracked?.round !== round) return;
        round.paths.delete(path);
        tracked.round = undefined;
        tracked.stamps = { ...inspection.stamps, [path]: tracked.stamps[path] as string };
        if ("error" in inspection && !inspection.hangs) {
          tracked.retryAt = performance.now() + Math.min(FIRST_RETRY_MS * 2 ** tracked.failures++, LAST_RETRY_MS);
        }
        this.contents.update(path, inspection);
      },
      settled: (slow) => {
        for (const { path, stamps } of slow) {
          const tracked = this.tracked.get(path);
          if (tracked?.round === round) tracked.stamps = { ...stamps, ...tracked.stamps };
        }
        this.settled(round);
      },
    });
  }

  private settled(round: Round): void {
    if (round.paths.size === 0) this.endRound(round);
    else round.overdue ??= setTimeout(() => this.reportOverdue(round), PATIENCE_MS);
    if (this.loaded || round.paths.size === 0) this.publish();
  }

  private reportOverdue(round: Round): void {
    const error = "It is taking long to load, and may hang. Move slow work from its top level into a task.";
    for (const path of round.paths) this.contents.update(path, { error, stamps: {} });
    this.publish();
  }

  private publish(): void {
    this.loaded = true;
    this.pollAfter(MIN_INTERVAL_MS);
    this.onChange();
  }

  /** Takes a file away from the round that is still loading an older version of it. */
  private release(path: string): void {
    const round = this.tracked.get(path)?.round;
    round?.paths.delete(path);
    if (round?.paths.size === 0) this.endRound(round);
  }

  private endRound(round: Round): void {
    clearTimeout(round.overdue);
    round.inspector?.cancel();
    this.rounds.delete(round);
  }
}
