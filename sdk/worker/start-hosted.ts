import * as v from "valibot";
import { steadyClock } from "../contract/clock.js";
import { type Duration, toMilliseconds } from "../contract/duration.js";
import { DagwireError, Name, parseWith } from "../contract/index.js";
import { type Dag, isDag } from "../task/dag.js";
import { ConnectedWorker, DEFAULT_GRACE_MS, type WorkerSettings } from "./connected-worker.js";
import { hostDags } from "./hosted.js";

export interface WorkerOptions extends WorkerSettings {
  /** The DAGs to register, whose functions then run in this process. Their sub-DAGs come with them. */
  dags: readonly Dag[];
  /**
   * Names this code, such as its commit. Each build is a version of its own, and runs stay on workers of their build.
   * Default: DAGWIRE_BUILD. With neither, only a DAG's own definition and functions tell its versions apart.
   */
  build?: string;
  /** How long to keep trying to reach a server at the start. Default: 5 seconds. */
  connectTimeout?: Duration;
}

export interface Worker {
  readonly id: string;
  /** Takes no more work, lets running tasks finish for up to `grace` (default: 30 seconds), and aborts the rest. */
  stop(options?: { grace?: Duration }): Promise<void>;
}

/** A server that has answered may take this long to store a large catalog. */
const REGISTRATION_MS = 60_000;

export async function startHostedWorker(options: WorkerOptions): Promise<Worker> {
  // Other keys pass, so that a server or a client's options can be spread in.
  const misspelt = ["dag", "queue"].find((key) => key in options);
  if (misspelt)
    throw new DagwireError("INVALID_INPUT", `The worker has no option "${misspelt}". Write ${misspelt}s: […].`);
  const { dags, build = process.env.DAGWIRE_BUILD || undefined, connectTimeout = "5s", ...settings } = options;
  if (!Array.isArray(dags) || !dags.every(isDag)) {
    throw new DagwireError("INVALID_INPUT", "The worker's `dags` must be an array of what dag() returns.");
  }
  const connectMs = toMilliseconds(connectTimeout, "The worker's connectTimeout");
  parseWith(v.optional(Name), build, "The worker's build");
  const { executor, catalog } = hostDags(dags);
  const worker = new ConnectedWorker(settings, { executor });

  const timers: (() => void)[] = [];
  const failed = new Promise<never>((_, reject) => {
    const giveUp = (problem: string | undefined): void => {
      const advice = "Check the URL, and that the server is running";
      if (problem) reject(new DagwireError("UNAVAILABLE", `The worker cannot reach Dagwire at ${problem}. ${advice}.`));
    };
    void worker.refused.then(reject);
    timers.push(
      steadyClock.after(connectMs, () => giveUp(worker.problem)),
      steadyClock.after(connectMs + REGISTRATION_MS, () => giveUp(worker.problem ?? "its URL: no DAG was registered")),
    );
  });
  try {
    const rejected = await Promise.race([worker.offer({ ...catalog, build }), failed]);
    if (rejected.length > 0) {
      const reasons = rejected.map(({ dagId, message }) => `The server rejected the DAG "${dagId}": ${message}`);
      throw new DagwireError("INVALID_DAG", reasons.join("\n"));
    }
  } catch (error) {
    await worker.stop(DEFAULT_GRACE_MS);
    throw error;
  } finally {
    for (const cancel of timers) cancel();
  }

  void worker.refused.then((error) => process.emitWarning(`The Dagwire worker has stopped: ${error.message}`));
  return {
    id: worker.id,
    stop: async ({ grace } = {}) =>
      worker.stop(grace === undefined ? DEFAULT_GRACE_MS : toMilliseconds(grace, "The grace")),
  };
}
