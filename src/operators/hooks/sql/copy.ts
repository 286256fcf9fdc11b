import { DagwireError } from "../../../../sdk/contract/index.js";
import type { SqlSyntax } from "../../../sql/lexer.js";
import { splitScript } from "../../../sql/split.js";
import { copyDirectionOf } from "../../../sql/statements.js";
import type { Copy, SqlSession } from "./session.js";

type Chunk = string | Uint8Array;

/** A stream, or anything else that yields the rows in COPY's format, in pieces of any size. */
export type CopySource = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

const ROUTES = {
  FROM: { statement: "COPY … FROM STDIN", method: "copyFrom(sql, source)" },
  TO: { statement: "COPY … TO STDOUT", method: "copyTo(sql, destination)" },
};

/** An ordinary call has no rows to send, and nowhere to put those that it would get. */
export function refuseCopies(texts: string[], syntax: SqlSyntax): void {
  for (const statement of texts.flatMap((text) => (/\bcopy\b/i.test(text) ? splitScript(text, syntax) : []))) {
    const direction = copyDirectionOf(statement, syntax);
    if (!direction) continue;
    const route = ROUTES[direction];
    const message = `${route.statement} needs a stream. In a function task, call sqlHook's ${route.method}.`;
    throw new DagwireError("INVALID_INPUT", message);
  }
}

/** Returns the one statement of `sql`, if it is a COPY that goes the way of the stream. */
export function checkCopy(sql: string, copy: Copy, { syntax, copies }: SqlSession): string {
  const direction = "from" in copy ? "FROM" : "TO";
  const { statement, method } = ROUTES[direction];
  if (!copies) throw new DagwireError("INVALID_INPUT", `${method} needs a connection of the type postgres.`);
  const [text = "", ...others] = splitScript(sql, syntax);
  if (others.length === 0 && copyDirectionOf(text, syntax) === direction) return text;
  throw new DagwireError("INVALID_INPUT", `${method} takes one statement, a ${statement}.`);
}
