import { type ReactNode, useState } from "react";
import { useMutate } from "../data/mutate.js";
import { SetVariable } from "../generated/documents.js";
import type { VariableRowFragment } from "../generated/types.js";
import { Dialog } from "../ui/dialog.js";
import { Checkbox, TextArea, TextField, textOf } from "../ui/fields.js";
import { editedLine, KeyLost, preconditionOf } from "./entry-edits.js";

/** Undefined if the value was left as shown. A text area makes every line end a line feed, so Windows' are put back. */
function editedValue(form: FormData, variable: VariableRowFragment | undefined): string | undefined {
  const plain = (text: string): string => text.replace(/\r\n?/g, "\n");
  const [typed, stored] = [plain(String(form.get("value"))), variable?.value ?? ""];
  if (variable && typed === plain(stored)) return undefined;
  return stored.includes("\r\n") && !/(?<!\r)\n/.test(stored) ? typed.replaceAll("\n", "\r\n") : typed;
}

export function VariableDialog({ variable }: { variable?: VariableRowFragment }): ReactNode {
  const mutate = useMutate();
  const wasSecret = variable?.secret ?? false;
  const [secret, setSecret] = useState(wasSecret);
  const save = async (form: FormData): Promise<void> => {
    const input = {
      value: editedValue(form, variable),
      // With the box as it was, the server decides: a secret stays one, and what looks like one becomes one.
      secret: secret === wasSecret ? undefined : secret,
      description: editedLine(form, "description", variable?.description),
    };
    await mutate(SetVariable, { key: variable?.key ?? textOf(form, "key") ?? "", input, ...preconditionOf(variable) });
  };
  return (
    <Dialog title={variable ? `Edit ${variable.key}` : "Add a variable"} submitLabel="Save" onSubmit={save}>
      {!variable && <TextField label="Key" name="key" required />}
      {variable?.readable === false && <KeyLost />}
      <TextArea
        label="Value"
        name="value"
        defaultValue={variable?.value ?? ""}
        required={wasSecret && !secret}
        placeholder={wasSecret && secret ? "Unchanged" : undefined}
        hint={
          wasSecret &&
          `The stored value is never shown. ${secret ? "Leave this empty to keep it" : "Enter it again to make it plain"}.`
        }
      />
      <Checkbox
        label="Secret"
        checked={secret}
        onChange={({ target }) => setSecret(target.checked)}
        hint="Hidden here and masked in logs. What looks like a secret, such as api_key, becomes one anyway."
      />
      <TextField label="Description" name="description" defaultValue={variable?.description ?? ""} />
    </Dialog>
  );
}
