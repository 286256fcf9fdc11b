import { randomUUID } from "node:crypto";
import type { JsonText } from "../../../sdk/contract/index.js";

/** A user's value on its way to Python. Through JavaScript's numbers, 1.0 would become 1 and a long id another. */
export class Exact {
  constructor(readonly text: JsonText) {}
}

const PLACE = randomUUID();

/** JSON, on one line unless it is indented, in which each `Exact` stands as it was written. */
export function exactJson(value: unknown, indent?: number): JsonText {
  const texts: JsonText[] = [];
  const json = JSON.stringify(
    value,
    (_, part) => (part instanceof Exact && texts.push(part.text) ? PLACE : part),
    indent,
  );
  let next = 0;
  return json.replaceAll(`"${PLACE}"`, () => (texts[next++] as JsonText).replace(/[\r\n]/g, " "));
}
