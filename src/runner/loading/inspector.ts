import { availableParallelism } from "node:os";
import type { Inspection } from "../messages.js";
import { Child } from "../supervision/child-process.js";
import type { Watchdog } from "../supervision/watchdog.js";
import type { Stamps } from "./stamps.js";

export const LOAD_TIMEOUT_MS = 30_000;
/** Once a file has taken this long, the others go on in another process. */
const SLOW_MS = 1_000;
const MAX_PROCESSES = 16;
const FILES_PER_PROCESS = 100;
const KEPT_OUTPUT = 1_000;

interface Loader {
  child: Child;
  path?: string;
  /** What the current file has been seen to depend on. */
  stamps: Stamps;
  output: string;
  timers: NodeJS.Timeout[];
  /** It has run other files, and one of those may be what ends it. */
  used: boolean;
  slow: boolean;
  timedOut: boolean;
}

export interface SlowFile {
  path: string;
  /** What it has been seen to depend on. */
  stamps: Stamps;
}

export interface InspectorListener {
  inspected(path: string, inspection: Inspection): void;
  /** Only files that are slow to load are left. With none of those, the work is done. */
  settled(slow: SlowFile[]): void;
}

/** Loads one set of files in new processes, where a file that hangs or exits holds up no other. */
export class Inspector {
  private readonly loaders = new Set<Loader>();
  private readonly queue: string[];
  /** Files that were loading when a used process died. Each gets a process of its own. */
  private readonly suspects: string[] = [];

  constructor(
    private readonly places: { folder: string; compiled: string },
    paths: string[],
    private readonly watchdog: Watchdog,
    private readonly listener: InspectorListener,
  ) {
    this.queue = paths.toReversed();
    this.proceed();
  }

  cancel(): void {
    this.queue.length = 0;
    this.suspects.length = 0;
    for (const loader of this.loaders) this.dismiss(loader);
  }

  private proceed(): void {
    const quick = (): number => [...this.loaders].filter(({ slow }) => !slow).length;
    const wanted = Math.min(availableParallelism(), 4, Math.ceil(this.queue.length / FILES_PER_PROCESS));
    while (this.loaders.size < MAX_PROCESSES && (this.suspects.length > 0 || quick() < wanted)) {
      this.startLoader(this.suspects.pop() ?? this.queue.pop());
      if (this.queue.length === 0 && this.suspects.length === 0) break;
    }
    if (quick() > 0) return;
    const slow = [...this.loaders].map(({ path, stamps }) => ({ path: path as string, stamps }));
    this.listener.settled([...slow, ...[...this.queue, ...this.suspects].map((path) => ({ path, stamps: {} }))]);
  }

  private startLoader(path: string | undefined): void {
    const child = new Child("loader", this.watchdog, {
      message: (message) => {
        if (!this.loaders.has(loader)) return;
        if (message.type === "ready") this.assign(loader, path);
        if (message.type === "reading") Object.assign(loader.stamps, message.stamps);
        if (message.type === "inspected") this.inspected(loader, message.inspection);
      },
      output: (text) => {
        loader.output = (loader.output + text).slice(-KEPT_OUTPUT);
      },
      gone: (how) => this.loaders.has(loader) && this.died(loader, how),
    });
    const loader: Loader = {
      child,
      path,
      stamps: {},
      output: "",
      timers: [],
      used: false,
      slow: false,
      timedOut: false,
    };
    this.loaders.add(loader);
  }

  private assign(loader: Loader, path: string | undefined): void {
    for (const timer of loader.timers) clearTimeout(timer);
    if (path === undefined) {
      this.dismiss(loader);
      this.proceed();
      return;
    }
    Object.assign(loader, { path, stamps: {}, output: "", slow: false });
    loader.child.send({ type: "inspect", path, ...this.places });
    const giveUp = (): void => {
      loader.timedOut = true;
      loader.child.kill();
    };
    const passOver = (): void => {
      loader.slow = true;
      this.proceed();
    };
    // A process's first file also pays for loading the compiler and the libraries.
    loader.timers = [setTimeout(passOver, loader.used ? SLOW_MS : 2 * SLOW_MS), setTimeout(giveUp, LOAD_TIMEOUT_MS)];
  }

  private inspected(loader: Loader, inspection: Inspection): void {
    loader.used = true;
    this.listener.inspected(loader.path as string, inspection);
    this.assign(loader, this.queue.pop());
  }

  private died(loader: Loader, how: string): void {
    this.dismiss(loader);
    const { path, stamps, timedOut, output } = loader;
    const error = timedOut
      ? `It did not finish loading within ${LOAD_TIMEOUT_MS / 1000} s. Move slow work from its top level into a task.`
      : `Its process ${how} while the file was loading.\n${output}`.trim();
    if (loader.used && !timedOut) this.suspects.push(path as string);
    else this.listener.inspected(path as string, { error, stamps, hangs: timedOut });
    this.proceed();
  }

  private dismiss(loader: Loader): void {
    for (const timer of loader.timers) clearTimeout(timer);
    this.loaders.delete(loader);
    loader.child.kill();
  }
}
