import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { useMutate } from "../data/mutate.js";
import { SendMessage } from "../generated/documents.js";
import { Action } from "../ui/buttons.js";
import { Dialog } from "../ui/dialog.js";
import { SelectField } from "../ui/fields.js";
import { notify } from "../ui/toasts.js";
import { useSchemaForm } from "./schema-form.js";

/** What a task waits for. */
interface Awaited {
  dagId: string;
  key: string;
  names: string[];
}

function SendDialog({ awaited: { dagId, key, names } }: { awaited: Awaited }): ReactNode {
  const mutate = useMutate();
  const { fields, read } = useSchemaForm("Payload", null);
  const send = async (form: FormData): Promise<void> => {
    const name = String(form.get("name"));
    await mutate(SendMessage, { dagId, name, input: { key, payload: read() } });
    notify(`Sent ${name}.`);
  };
  return (
    <Dialog title={`Send a message to ${dagId}`} submitLabel="Send" onSubmit={send}>
      <p className="muted">
        The task that has waited longest for the key <code>{key}</code> receives it.
      </p>
      <SelectField label="Name" name="name" required>
        {names.length > 1 && <option value="">Choose…</option>}
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </SelectField>
      {fields}
    </Dialog>
  );
}

export function SendAction({ awaited }: { awaited: Awaited }): ReactNode {
  return (
    <Action needs="messageSend" icon={Send} label="Send a message" dialog={() => <SendDialog awaited={awaited} />} />
  );
}
