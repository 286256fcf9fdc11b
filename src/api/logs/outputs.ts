import { DagwireError, type Json } from "../../../sdk/contract/index.js";
import type { LogQueries } from "../../store/queries/logs.js";
import type { InstanceKey } from "../../store/queries/tasks.js";

const PAGE_CHUNKS = 8;

export interface Output {
  attempt: number;
  value: Json;
  masked: boolean;
  cursor: string;
}

export interface OutputPage {
  outputs: Output[];
  cursor: string;
  /** More may be stored already. */
  hasMore: boolean;
}

const START = "o0-0-0-0";

/** A cursor names a chunk, and how many of its values have been read. */
export async function readOutputs(
  logs: LogQueries,
  key: InstanceKey,
  after: string | null | undefined,
): Promise<OutputPage> {
  const found = /^o(\d{1,9})-(\d{1,9})-(\d{1,9})-(\d{1,9})$/.exec(after ?? START);
  if (!found) throw new DagwireError("INVALID_INPUT", "That is not an output's cursor. Pass its `cursor` unchanged.");
  const [attempt = 0, part = 0, seq = 0, read = 0] = found.slice(1).map(Number);
  const chunks = await logs.outputs(key, { attempt, part, seq }, PAGE_CHUNKS);
  const page: OutputPage = { outputs: [], cursor: after ?? START, hasMore: chunks.length === PAGE_CHUNKS };
  for (const chunk of chunks) {
    const skipped = chunk.attempt === attempt && chunk.part === part && chunk.seq === seq ? read : 0;
    const prefix = `o${chunk.attempt}-${chunk.part}-`;
    for (const [index, [value, masked]] of (JSON.parse(chunk.outputs ?? "[]") as [Json, number][]).entries()) {
      if (index < skipped) continue;
      page.outputs.push({
        attempt: chunk.attempt,
        value,
        masked: masked === 1,
        cursor: `${prefix}${chunk.seq}-${index + 1}`,
      });
    }
    page.cursor = `${prefix}${chunk.seq + 1}-0`;
  }
  return page;
}
