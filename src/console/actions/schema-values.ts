// Between a form's controls and the value that they stand for.
import { checkExactNumbers } from "../../../sdk/contract/exact-json.js";
import { messageOf } from "../lib/format.js";
import { type Field, isObject } from "./schema-fields.js";

/** What is in a control. Null stands for itself. */
export type Draft = string | null;

/** The drafts of the fields that the user has touched, by key. */
export type Edits = ReadonlyMap<Field["key"], Draft>;

export function parseJson(text: string, name: string): unknown {
  checkExactNumbers(text, name);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`${name} is not valid JSON: ${messageOf(cause)}`, { cause });
  }
}

/** What an untouched field shows. */
export function draftOf({ control, nullable, held, fallback }: Field): Draft {
  const shown = held === undefined ? fallback : held;
  if (shown === undefined) return "";
  if (shown === null && nullable) return null;
  return control === "text" || control === "date" ? String(shown) : JSON.stringify(shown);
}

function readDraft({ label, control, held, fallback }: Field, draft: Draft): unknown {
  if (draft === null) return null;
  // An empty text is a value where it was one before, or where leaving it out would bring a default back.
  if (control === "text") return draft || fallback !== undefined || held === "" ? draft : undefined;
  if (draft.trim() === "") return undefined;
  if (control === "date") return draft;
  if (control !== "number") return parseJson(draft, label);
  checkExactNumbers(draft, label);
  return Number(draft);
}

/** `value` with the user's edits and nothing else: the server fills in an object's defaults. */
export function withEdits(fields: Field[], edits: Edits, value: unknown): unknown {
  const entries = new Map(Object.entries(isObject(value) ? value : {}));
  for (const field of fields) {
    const draft = edits.get(field.key);
    const read = draft === undefined ? field.held : readDraft(field, draft);
    if (field.key === undefined) return read === undefined ? field.fallback : read;
    if (read === undefined) entries.delete(field.key);
    else entries.set(field.key, read);
  }
  return Object.fromEntries(entries);
}

/** What an empty form stands for: a required switch is off. Undefined if that is nothing. */
export function blankValue(fields: Field[]): unknown {
  const switches = fields.filter(({ key, required, choices }) => key && required && String(choices) === "true,false");
  return switches.length > 0 ? Object.fromEntries(switches.map(({ key }) => [key, false])) : undefined;
}
