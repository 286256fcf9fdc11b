// Airflow's run ids say what kind of run it is and when it was due, and DAGs rely on that.
import type { FoundRun, RunsQuery } from "../../../sdk/contract/index.js";
import { type Channel, isoformat } from "../../operators/python/airflow-messages.js";

type NamedRun = Pick<FoundRun, "runId" | "scheduleId" | "type" | "logicalDate" | "runAfter"> & { key?: string | null };

const TYPES: Record<string, string> = { SCHEDULED: "scheduled", BACKFILL: "backfill", ASSET: "asset_triggered" };

export const airflowRunType = (type: string): string => TYPES[type] ?? "manual";

/** Airflow has no cancelled state. */
export const airflowState = (state: string): string => (state === "CANCELLED" ? "failed" : state.toLowerCase());

/** A key that Airflow would take as a run id, and that the SDK did not make up. */
const CHOSEN_KEY = /^(?!auto-)[\w.~:+-]+$/;

/** A run's idempotency key plays the part of a run id that was chosen. */
export function runName(run: NamedRun): string {
  const { runId, type, key } = run;
  if (key && (type === "CHILD" || CHOSEN_KEY.test(key))) return key;
  const name = `${airflowRunType(type)}__${isoformat(type === "SCHEDULED" ? run.logicalDate : run.runAfter)}`;
  // The runs of named schedules can share a date.
  const unique = type === "BACKFILL" || (type === "SCHEDULED" && run.scheduleId === undefined);
  return unique ? name : `${name}_${runId}`;
}

export async function findRuns(channel: Channel, query: RunsQuery): Promise<FoundRun[]> {
  return (await channel.request({ op: "runs", ...query })) as FoundRun[];
}

/** The run that Airflow would know by this name. Dagwire's own id will do as well. */
export async function findRun(channel: Channel, query: RunsQuery, name: string): Promise<FoundRun | undefined> {
  const [run] = await findRuns(channel, { ...query, ids: [name, name.split("_").at(-1) || name] });
  if (run && (run.runId === name || runName(run) === name)) return run;
  const due = Date.parse(/^(?:scheduled|backfill)__(.+)/.exec(name)?.[1] ?? "");
  if (Number.isNaN(due)) return undefined;
  const earlier = await findRuns(channel, { ...query, before: due + 1, limit: 50 });
  return earlier.find((other) => runName(other) === name);
}
