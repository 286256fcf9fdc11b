import { GraphQLError, type ValueNode, valueFromASTUntyped } from "graphql";
import { Temporal } from "temporal-polyfill";
import { clampInstant, DATE_RANGE_RULE, DagwireError, isValidInstant, messageOf } from "../../../sdk/contract/index.js";
import { toEpochMilliseconds } from "../../../sdk/contract/instant.js";
import { firstIdAt } from "../../scheduler/pass/ids.js";
import type { IdRange, Range } from "../../store/queries/filters.js";
import type { Context } from "../context.js";
import type { DateRange } from "../generated/resolvers.js";

const HAS_OFFSET = /(Z|[+-]\d\d:?\d\d|\])$/i;

export function instantOf(text: string, timezone?: string): number {
  const instant = toEpochMilliseconds(text, timezone);
  if (isValidInstant(instant)) return instant;
  throw new DagwireError("INVALID_INPUT", `The date ${DATE_RANGE_RULE}, but is "${text}".`);
}

/** Input stays text until a resolver knows the time zone to read it in. */
function checkDateTime(value: unknown): string {
  try {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    instantOf(text);
    return text;
  } catch (error) {
    throw new GraphQLError(messageOf(error), { extensions: { code: "INVALID_INPUT" } });
  }
}

export const dateTime = {
  serialize: (instant: number): string => new Date(instant).toISOString(),
  parseValue: checkDateTime,
  parseLiteral: (node: ValueNode): string => checkDateTime(valueFromASTUntyped(node)),
};

type Text = string | null | undefined;

export function needsTimezone(text: Text): boolean {
  return text != null && !HAS_OFFSET.test(text);
}

/** The zone in which to read these dates: the DAG's, which is looked up only if one of them has no offset. */
export async function timezoneFor({ reads }: Context, dagId: Text, ...dates: Text[]): Promise<string | undefined> {
  const dag = dagId != null && dates.some(needsTimezone) ? await reads.dag(dagId) : null;
  return dag ? (await reads.version(dag.versionKey)).manifest.timezone : undefined;
}

export function optionalInstant(text: Text, timezone?: string): number | undefined {
  return text == null ? undefined : instantOf(text, timezone);
}

/** A range that ends at a date without a time has that whole day in it. */
export async function rangeOf(context: Context, dagId: Text, range: DateRange | null | undefined): Promise<Range> {
  const timezone = await timezoneFor(context, dagId, range?.from, range?.to);
  const [from, to] = [optionalInstant(range?.from, timezone), optionalInstant(range?.to, timezone)];
  if (to === undefined || /[:[]/.test(range?.to ?? "")) return { from, to };
  const day = Temporal.Instant.fromEpochMilliseconds(to).toZonedDateTimeISO(timezone ?? "UTC");
  return { from, to: clampInstant(day.add({ days: 1 }).startOfDay().epochMilliseconds - 1) };
}

/** The ids that were made in a range of time. */
export function idsOf({ from, to }: Range): IdRange {
  return {
    from: from === undefined ? undefined : firstIdAt(from),
    before: to === undefined ? undefined : firstIdAt(to + 1),
  };
}

export function durationOf({
  startedAt,
  endedAt,
}: {
  startedAt: number | null;
  endedAt: number | null;
}): number | null {
  return startedAt === null || endedAt === null ? null : endedAt - startedAt;
}
