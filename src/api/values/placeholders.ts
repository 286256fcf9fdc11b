// GraphQL builds a whole reply in memory. So a resolver gives a placeholder for a large value, and the transport puts
// the value in its place while it sends the reply.
import { randomUUID } from "node:crypto";
import type { Description, StoredValues } from "./stored-values.js";

/** It never leaves the process, so no user's text can pass for a placeholder. */
const MARK = randomUUID();
const PART_LENGTH = 64 * 1024;

/** With `asText`, it stands for a string that holds the value's JSON text. */
export function placeholderFor(value: Description, asText = false): string {
  return MARK + Buffer.from(JSON.stringify([value, asText])).toString("base64url");
}

export function hasPlaceholders(reply: string): boolean {
  return reply.includes(MARK);
}

/** A reply's JSON text with its values, part by part. */
export async function* withValues(reply: string, values: StoredValues): AsyncGenerator<string> {
  const [start = "", ...rest] = reply.split(`"${MARK}`);
  let pending = start;
  for (const text of rest) {
    const end = text.indexOf('"');
    const [value, asText] = JSON.parse(Buffer.from(text.slice(0, end), "base64url").toString());
    if (asText) pending += '"';
    for await (const part of values.stream(value)) {
      pending += asText ? JSON.stringify(part).slice(1, -1) : part;
      if (pending.length < PART_LENGTH) continue;
      yield pending;
      pending = "";
    }
    pending += text.slice(asText ? end : end + 1);
  }
  yield pending;
}
