// An attempt's side of assets: the updates that caused its run, and the facts that it attaches to its own.
import type { Temporal } from "temporal-polyfill";
import { assetName, DagwireError, encodeJson, LIMITS, type Outcome, type TriggeringEvent } from "../contract/index.js";
import type { AssetUpdate } from "../task/context.js";
import type { Dag } from "../task/dag.js";
import type { AttemptChannel, Job } from "./executor.js";

export class AttemptAssets {
  #events: TriggeringEvent[] | Error = [];
  #extras: Map<string, string> | undefined;

  constructor(
    private readonly job: Job,
    private readonly dag: Dag | undefined,
  ) {}

  /** A failure is kept for the task that reads the updates, since most never do. */
  async load(channel: AttemptChannel): Promise<void> {
    this.#events = (await channel.request({ op: "triggeringEvents" }).catch((error) => error)) as
      | TriggeringEvent[]
      | Error;
  }

  updates(zoned: (epochMs: number) => Temporal.ZonedDateTime): AssetUpdate[] {
    if (!Array.isArray(this.#events)) throw this.#events;
    return this.#events.map(({ asset, extra, at, source }) => ({
      asset,
      extra: JSON.parse(extra),
      at: zoned(at),
      source: source ? { dagId: source.dagId ?? undefined, runId: source.runId, taskId: source.taskId } : undefined,
      logicalDate: source?.run ? zoned(source.run.logicalDate) : undefined,
    }));
  }

  attach(written: string, extra: unknown): void {
    const asset = assetName(String(written));
    const { taskId, alert } = this.job.task;
    if (alert) throw new DagwireError("INVALID_INPUT", "An alert cannot update an asset.");
    if (!this.dag?.manifest.tasks.find(({ id }) => id === taskId)?.outlets?.includes(asset)) {
      const problem = `The task "${taskId}" does not update the asset ${JSON.stringify(asset)}.`;
      throw new DagwireError("INVALID_INPUT", `${problem} Add it to the task's outlets.`);
    }
    this.#extras ??= new Map();
    this.#extras.set(asset, encodeJson(extra ?? null, `The extra of the asset "${asset}"`, LIMITS.paramsSize));
  }

  addTo(outcome: Outcome): Outcome {
    if (!this.#extras || outcome.status !== "success") return outcome;
    return { ...outcome, assets: [...this.#extras].map(([asset, extra]) => ({ asset, extra })) };
  }
}
