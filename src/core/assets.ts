import type { AssetCondition, Schedule } from "../../sdk/contract/index.js";

/** The updates that start a run, whether or not the schedule has times too. */
export function assetConditionOf(schedule: Schedule | undefined): AssetCondition | undefined {
  return schedule?.kind === "assets" ? schedule.condition : schedule?.assets;
}

export function assetsIn(condition: AssetCondition): string[] {
  if (typeof condition === "string") return [condition];
  return ("all" in condition ? condition.all : condition.any).flatMap(assetsIn);
}

export function isSatisfied(condition: AssetCondition, updated: ReadonlySet<string>): boolean {
  if (typeof condition === "string") return updated.has(condition);
  const holds = (part: AssetCondition): boolean => isSatisfied(part, updated);
  return "all" in condition ? condition.all.every(holds) : condition.any.some(holds);
}
