import { DagwireError } from "../../../sdk/contract/index.js";
import type { LogPosition, LogQueries } from "../../store/queries/logs.js";
import { withoutStacks } from "../access/stacks.js";
import type { LogKey } from "./writer.js";

const LONGEST_FRAME = 4_096;

export interface LogRequest {
  after?: string | null;
  /** Whether the reader may see stack traces. */
  stacks: boolean;
}

export interface LogPage {
  attempt: number;
  text: string;
  /** From each offset of `text` on, it was written at that time. */
  times: { offset: number; at: number }[];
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
  const { chunks, next, hasMore } = await logs.page(key, from);
  const page: LogPage = { attempt: key.attempt, text: "", times: [], cursor: `l${next.part}-${next.seq}`, hasMore };
  let before = stacks || chunks.length === 0 ? "" : await logs.textBefore(key, from);
  for (const { at, text } of chunks) {
    const shown = stacks ? text : withoutStacks(text, before);
    if (!stacks) before = (before + text).slice(-LONGEST_FRAME);
    if (shown && page.times.at(-1)?.at !== at) page.times.push({ offset: page.text.length, at });
    page.text += shown;
  }
  return page;
}
