import { DagwireError } from "../../../sdk/contract/index.js";
import type { LogPosition, LogQueries } from "../../store/queries/logs.js";
import { withoutStacks } from "../access/stacks.js";
import type { LogKey } from "./writer.js";

export interface LogRequest {
  after?: string | null;
  /** Whether the reader may see stack traces. */
  stacks: boolean;
}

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

export async function readPage(logs: LogQueries, key: LogKey, { after, stacks }: LogRequest): Promise<LogPage> {
  const from = parseCursor(after);
  const { text, next, hasMore } = await logs.page(key, from);
  const shown = stacks || !text ? text : withoutStacks(text, await logs.textBefore(key, from));
  return { attempt: key.attempt, text: shown, cursor: `l${next.part}-${next.seq}`, hasMore };
}
