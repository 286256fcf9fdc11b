import { type ReactNode, type SubmitEvent, useEffect, useId, useLayoutEffect, useRef, useState } from "react";
import { useConnected } from "../data/connection.js";
import { messageOf } from "../lib/format.js";
import { Store, useStore } from "../lib/store.js";
import { Callout } from "./callout.js";

// A dialog lives apart from its button, whose row a live update may remove while the user types.
const current = new Store<ReactNode>(null);

export function openDialog(dialog: ReactNode): void {
  current.set(dialog);
}

export function closeDialog(): void {
  current.set(null);
}

export function DialogOutlet(): ReactNode {
  useEffect(() => {
    addEventListener("popstate", closeDialog);
    return () => {
      removeEventListener("popstate", closeDialog);
      closeDialog();
    };
  }, []);
  return useStore(current);
}

interface DialogProps {
  title: string;
  submitLabel: string;
  danger?: boolean;
  disabled?: boolean;
  /** The dialog closes when this succeeds, and otherwise stays with the error. */
  onSubmit(form: FormData): Promise<unknown>;
  children: ReactNode;
}

export function Dialog({ title, submitLabel, danger, disabled, onSubmit, children }: DialogProps): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const connected = useConnected();
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string>();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing it before it is removed gives the focus back to its button.
    return () => dialog?.close();
  }, []);

  const submit = async (event: SubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (busy) return;
    setBusy(true);
    try {
      await onSubmit(new FormData(event.currentTarget));
      // The user may have closed this one and opened another meanwhile.
      if (element.current) closeDialog();
    } catch (error) {
      setProblem(messageOf(error));
      setBusy(false);
    }
  };

  return (
    <dialog ref={element} aria-labelledby={titleId} onCancel={closeDialog} onClose={closeDialog}>
      <form onSubmit={submit} onChange={() => setProblem(undefined)}>
        <h2 id={titleId}>{title}</h2>
        <div className="dialog-body">{children}</div>
        {!connected && <Callout tone="warning">The server is out of reach. You can go on when it is back.</Callout>}
        {problem && (
          <Callout tone="danger" alert>
            {problem}
          </Callout>
        )}
        <footer>
          <button type="button" className="button" onClick={closeDialog}>
            Close
          </button>
          <button
            type="submit"
            className={danger ? "button danger" : "button primary"}
            disabled={disabled || !connected}
            aria-busy={busy}
          >
            {submitLabel}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
