// What the dialogs for connections and variables share.
import type { ReactNode } from "react";
import { Callout } from "../ui/callout.js";
import { textOf } from "../ui/fields.js";

/** Adding never overwrites, and editing never undoes what somebody did while the dialog was open. */
export function preconditionOf(entry: { updatedAt: string | null } | undefined): {
  ifAbsent: boolean;
  ifUpdatedAt?: string | null;
} {
  return { ifAbsent: !entry, ifUpdatedAt: entry?.updatedAt };
}

/** A one-line field's text: null if it was emptied, and undefined if it was left as shown, without line ends. */
export function editedLine(form: FormData, name: string, stored: unknown): string | null | undefined {
  return form.get(name) === String(stored ?? "").replace(/[\r\n]/g, "") ? undefined : textOf(form, name);
}

export function Unreadable(): ReactNode {
  return <span className="muted">Cannot be decrypted</span>;
}

export function KeyLost(): ReactNode {
  return <Callout tone="danger">The key that encrypted this is lost. What you enter replaces what was stored.</Callout>;
}
