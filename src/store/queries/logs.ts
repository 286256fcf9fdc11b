import type { LogChunkRow } from "../generated/rows.js";
import { epochMsSql } from "../packed-rows.js";
import { within } from "./planner/listing.js";
import { type Dialect, raw, type Sql, sql } from "./planner/sql.js";
import { Subject } from "./planner/view.js";
import type { InstanceKey } from "./tasks.js";

/** A page ends with the chunk that fills it. */
const LOG_PAGE_BYTES = 1024 * 1024;
/** So many full pages are as much as one statement should give. */
const PAGES_PER_STATEMENT = 8;
/** Bounds how far ahead a read measures. */
const PAGE_CHUNKS = 4_096;

const OF_ATTEMPT = `t."runId" = p.k0 AND t."taskId" = p.k1 AND t."mapIndex" = p.k2 AND t."attempt" = p.k3`;

/**
 * Chunks are measured first, so no text beyond the page is read. Their text is JSON already, and is joined into one
 * array: `[chunks measured, [part, seq, time, text], …]`.
 */
const pagesQuery = (dialect: Dialect): Sql =>
  sql`SELECT p.asker, (${raw(`
  SELECT '[' || count(*) || coalesce(string_agg(
    CASE WHEN m.filled < ${LOG_PAGE_BYTES} AND m.place <= ${PAGE_CHUNKS} THEN ',[' || m."part" || ',' || m."seq" || ',' ||
      (SELECT ${epochMsSql(dialect, 't."createdAt"')} || ',' || t."text" FROM "LogChunk" t WHERE ${OF_ATTEMPT} AND t."part" = m."part" AND t."seq" = m."seq") || ']'
    END, '' ORDER BY m.place), '') || ']'
  FROM (
    SELECT "part", "seq", sum(size) OVER so_far - size AS filled, count(*) OVER so_far AS place
    FROM (
      SELECT t."part", t."seq", octet_length(t."text") AS size FROM "LogChunk" t
      WHERE ${OF_ATTEMPT} AND (t."part", t."seq") >= (p.k4, p.k5) ORDER BY t."part", t."seq" LIMIT ${PAGE_CHUNKS + 1}
    ) ahead
    WINDOW so_far AS (ORDER BY "part", "seq" ROWS UNBOUNDED PRECEDING)
  ) m`)}) AS packed FROM p`;

type Packed = [measured: number, ...chunks: [part: number, seq: number, at: number, text: string][]];

/** The first chunk that has not been read. */
export interface LogPosition {
  part: number;
  seq: number;
}

export class LogQueries extends Subject {
  /** The pages that are asked for together share statements. */
  async page(
    { runId, taskId, mapIndex, attempt }: InstanceKey & { attempt: number },
    from: LogPosition,
  ): Promise<{ chunks: { at: number; text: string }[]; next: LogPosition; hasMore: boolean }> {
    const start = [runId, taskId, mapIndex, attempt, from.part, from.seq];
    const [row] = await this.view.statements.forKeysOf<{ packed: string }>(
      "log pages",
      () => pagesQuery(this.view.db.dialect),
      [start],
      {
        askers: PAGES_PER_STATEMENT,
      },
    );
    const [measured, ...chunks] = JSON.parse(row?.packed ?? "[0]") as Packed;
    const last = chunks.at(-1);
    return {
      chunks: chunks.map(([, , at, text]) => ({ at, text })),
      next: last ? { part: last[0], seq: last[1] + 1 } : from,
      hasMore: measured > chunks.length,
    };
  }

  /** The text of the chunk before a position, in the same part. */
  async textBefore(
    { runId, taskId, mapIndex, attempt }: InstanceKey & { attempt: number },
    at: LogPosition,
  ): Promise<string> {
    if (at.seq === 0) return "";
    const where = { runId, taskId, mapIndex, attempt, part: at.part, seq: { lt: at.seq }, outputs: null };
    const chunk = await this.view.db.logChunk.findFirst({ where, orderBy: { seq: "desc" }, select: { text: true } });
    return JSON.parse(chunk?.text ?? '""');
  }

  /** The chunks of emitted values from a position on, across the instance's attempts. */
  outputs(
    { runId, taskId, mapIndex }: InstanceKey,
    from: LogPosition & { attempt: number },
    limit: number,
  ): Promise<LogChunkRow[]> {
    const list = this.view.list({
      table: "logChunk",
      within: within({ runId, taskId, mapIndex }),
      where: [sql`t."outputs" IS NOT NULL`],
      order: ["attempt", "part", "seq"],
    });
    return list.read(limit, [from.attempt, from.part, from.seq - 1]);
  }
}
