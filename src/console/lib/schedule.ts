import cronstrue from "cronstrue";
import type { DagSummaryFragment } from "../generated/types.js";

type Schedule = DagSummaryFragment["schedule"];
type AssetCondition = string | { all: AssetCondition[] } | { any: AssetCondition[] };

const PRESETS: Record<string, string> = {
  "@hourly": "Hourly",
  "@hour": "Hourly",
  "@daily": "Daily at 00:00",
  "@midnight": "Daily at 00:00",
  "@weekly": "Sundays at 00:00",
  "@monthly": "Monthly, on the 1st",
  "@quarterly": "Quarterly, on the 1st",
  "@yearly": "Yearly, on 1 January",
  "@annually": "Yearly, on 1 January",
};
const FIXED_WORDS = { ONCE: "Once", INTERVALS: "On listed dates", CONTINUOUS: "Continuously", ASSETS: undefined };
const DATE_UNITS: Record<string, string> = { Y: "year", M: "month", W: "week", D: "day" };
const TIME_UNITS: Record<string, string> = { H: "hour", M: "minute", S: "second" };

function describeCron(expression: string): string {
  const preset = PRESETS[expression.trim().toLowerCase()];
  if (preset) return preset;
  // Airflow puts the seconds last and writes the last Friday as L5; the library expects them first, and 5L.
  const [minute, hour, day, month, weekday = "", second] = expression.trim().split(/\s+/);
  const fields = [second, minute, hour, day, month, weekday.replace(/L(\d)/gi, "$1L")].filter(Boolean);
  try {
    const words = cronstrue.toString(fields.join(" "), { use24HourTimeFormat: true });
    // A date matches if either of the two day fields does.
    return words.replace(/^At ([\d:]+)$/, "Daily at $1").replace(", and on ", ", or on ");
  } catch {
    return expression;
  }
}

function describeInterval(duration: string): string {
  const parts = duration.split("T").flatMap((half, index) =>
    Array.from(half.matchAll(/([\d.]+)([A-Z])/g), ([, amount, letter = ""]) => {
      const unit = (index === 0 ? DATE_UNITS : TIME_UNITS)[letter];
      return `${amount} ${unit}${amount === "1" ? "" : "s"}`;
    }),
  );
  const words = parts.join(" ");
  return `Every ${parts.length === 1 ? words.replace(/^1 /, "") : words}`;
}

function describeAssets(condition: AssetCondition, nested = false): string {
  if (typeof condition === "string") return condition;
  const [parts, joint] = "all" in condition ? [condition.all, " and "] : [condition.any, " or "];
  const words = parts.map((part) => describeAssets(part, true)).join(joint);
  return nested && parts.length > 1 ? `(${words})` : words;
}

function describeTimes({ kind, expression }: NonNullable<Schedule>, timezone: string): string | undefined {
  if (kind === "CRON") return `${(expression ?? "").split("; ").map(describeCron).join("; ")} (${timezone})`;
  return kind === "EVERY" ? describeInterval(expression ?? "") : FIXED_WORDS[kind];
}

export function describeSchedule(schedule: Schedule, timezone: string): string {
  if (!schedule) return "When triggered";
  const times = describeTimes(schedule, timezone);
  if (!schedule.assetCondition) return times ?? "";
  return `${times ? `${times}, or on` : "On"} updates of ${describeAssets(schedule.assetCondition as AssetCondition)}`;
}
