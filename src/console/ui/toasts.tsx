import { X } from "lucide-react";
import { type ReactNode, useLayoutEffect } from "react";
import { messageOf } from "../lib/format.js";
import { Store, useStore } from "../lib/store.js";
import { IconButton } from "./buttons.js";
import { StateIcon } from "./state.js";

const SHOWN_MS = 4_000;

const latest = new Store<{ text: string; failed: boolean } | undefined>(undefined);

export function notify(text: string): void {
  const toast = { text, failed: false };
  latest.set(toast);
  setTimeout(() => latest.get() === toast && latest.set(undefined), SHOWN_MS);
}

/** A failure stays until it is dismissed. */
export function notifyFailure(error: unknown): void {
  latest.set({ text: messageOf(error), failed: true });
}

export function Toasts(): ReactNode {
  const toast = useStore(latest);
  // What was said to the last person who signed in is not for this one.
  useLayoutEffect(() => latest.set(undefined), []);
  return (
    <div className="toasts" role="status">
      {toast && (
        <div>
          <StateIcon state={toast.failed ? "FAILED" : "SUCCESS"} />
          <span>{toast.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => latest.set(undefined)} />
        </div>
      )}
    </div>
  );
}
