// The "previous run" rule: runs follow one another by logical date, then by creation. One that was cancelled before
// it started is passed over, and so, for a DAG that catches up, is any that its schedule did not call for.
// The runs of a named schedule follow only one another.
import type { RunRow } from "./generated/rows.js";
import type { Reader } from "./reader.js";
import { readRows } from "./rows.js";

type Place = Pick<RunRow, "id" | "dagKey" | "scheduleId" | "logicalDate">;

export async function neighbouringRun(
  db: Reader,
  side: "previous" | "next",
  { id, dagKey, scheduleId, logicalDate }: Place,
  scheduledOnly: boolean,
): Promise<RunRow | undefined> {
  const date = new Date(logicalDate);
  const [beyond, order] = side === "previous" ? (["lt", "desc"] as const) : (["gt", "asc"] as const);
  const query = db.run.findMany({
    where: {
      dagKey,
      scheduleId,
      logicalDate: { [`${beyond}e`]: date },
      OR: [{ logicalDate: { [beyond]: date } }, { id: { [beyond]: id } }],
      NOT: { state: "CANCELLED", startedAt: null },
      ...(scheduledOnly && { type: { in: ["SCHEDULED", "BACKFILL"] } }),
    },
    orderBy: [{ logicalDate: order }, { id: order }],
    take: 1,
  });
  return (await readRows("run", query))[0];
}
