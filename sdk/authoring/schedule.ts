import { type Duration, toIsoDuration } from "../contract/duration.js";
import { type AssetCondition, isJsonObject, type Schedule } from "../contract/index.js";
import { invalid } from "./draft.js";
import type { ScheduleOption } from "./options.js";

function toCondition(assets: unknown, what: string): AssetCondition {
  if (typeof assets === "string") return assets;
  const each = (items: unknown[]): AssetCondition[] => {
    if (items.length === 0) throw invalid(`${what}.assets must name at least one asset in each list.`);
    return items.map((item) => toCondition(item, what));
  };
  if (Array.isArray(assets)) return { all: each(assets) };
  if (isJsonObject(assets) && Object.keys(assets).length === 1) {
    if (Array.isArray(assets.all)) return { all: each(assets.all) };
    if (Array.isArray(assets.any)) return { any: each(assets.any) };
  }
  throw invalid(`${what}.assets takes names of assets, in an array, in { all: […] } or in { any: […] }.`);
}

/** A list of anything else is Airflow's way to name assets. */
const looksLikeCron = (item: unknown): item is string => typeof item === "string" && /^@|\s/.test(item);

function compileTimes(times: unknown, what: string): Exclude<Schedule, { kind: "assets" }> {
  if (typeof times === "string") {
    return times.trim().toLowerCase() === "@once" ? { kind: "once" } : { kind: "cron", expression: times };
  }
  if (Array.isArray(times) && times.every(looksLikeCron)) return { kind: "cron", expression: times };
  if (isJsonObject(times) && Object.keys(times).length === 1) {
    if ("cron" in times) return compileTimes(times.cron, what);
    if ("every" in times) {
      return { kind: "every", duration: toIsoDuration(times.every as Duration, `${what}.every`, "INVALID_DAG") };
    }
  }
  throw invalid(
    `${what} must be a cron expression or several, a preset such as "@daily", { every: "5d" }, { assets: […] } or { cron, assets }.`,
  );
}

export function compileSchedule(schedule: ScheduleOption | null | undefined, what: string): Schedule | undefined {
  if (schedule === undefined || schedule === null) return undefined;
  if (typeof schedule !== "object" || !("assets" in schedule)) return compileTimes(schedule, what);
  const { assets, perInterval, ...times } = schedule as { assets: unknown; perInterval?: boolean };
  if (Object.keys(times).length === 0) {
    return { kind: "assets", condition: toCondition(assets, what), perInterval: perInterval ? true : undefined };
  }
  if (perInterval)
    throw invalid(`${what}.perInterval takes its intervals from the assets, so it cannot have times too.`);
  return { ...compileTimes(times, what), assets: assets === undefined ? undefined : toCondition(assets, what) };
}
