import { DagwireError } from "../../../sdk/contract/index.js";
import type { LogPosition, LogQueries } from "../../store/queries/logs.js";
import type { LogKey } from "./writer.js";

export interface LogPage {
  attempt: number;
  text: string;
  cursor: string;
  /** More is stored already. */
  hasMore: boolean;
}

function parseCursor(cursor: string | null | undefined): LogPosition {
  const [, part, seq] = /^l(\d{1,9})-(\d{1,9})$/.exec(cursor ?? "l0-0") ?? [];
  if (part && seq) return { part: Number(part), seq: Number(seq) };
  throw new DagwireError("INVALID_INPUT", "That is not a log cursor. Pass the `cursor` of a log page unchanged.");
}

export async function readPage(logs: LogQueries, key: LogKey, after: string | null | undefined): Promise<LogPage> {
  const { text, next, hasMore } = await logs.page(key, parseCursor(after));
  return { attempt: key.attempt, text, cursor: `l${next.part}-${next.seq}`, hasMore };
}
