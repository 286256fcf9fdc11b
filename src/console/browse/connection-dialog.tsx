import { type ReactNode, useState } from "react";
import { parseJson } from "../actions/schema-values.js";
import { useMutate } from "../data/mutate.js";
import { SetConnection } from "../generated/documents.js";
import type { ConnectionInput, ConnectionRowFragment } from "../generated/types.js";
import { Dialog } from "../ui/dialog.js";
import { Checkbox, TextArea, TextField, textOf } from "../ui/fields.js";
import { editedLine, KeyLost, preconditionOf } from "./entry-edits.js";

/** Only what the person changed. The server never shows the password or the extra fields, so empty ones stay. */
function inputOf(form: FormData, stored: ConnectionRowFragment | undefined): ConnectionInput {
  // One that cannot be decrypted is set anew.
  const shown = stored?.readable === false ? { description: stored.description } : stored;
  const edited = (name: keyof ConnectionRowFragment) => editedLine(form, name, (shown as typeof stored)?.[name]);
  const [port, extra] = [edited("port"), textOf(form, "extra")];
  return {
    ...Object.fromEntries(
      (["type", "description", "host", "login", "schema"] as const).map((name) => [name, edited(name)]),
    ),
    port: typeof port === "string" ? Number(port) : port,
    password: String(form.get("password")) || (form.has("removePassword") ? null : undefined),
    ...(extra !== null && { [stored ? "extraPatch" : "extra"]: parseJson(extra, "Extra") }),
  };
}

export function ConnectionDialog({ connection }: { connection?: ConnectionRowFragment }): ReactNode {
  const mutate = useMutate();
  const [typedPassword, setTypedPassword] = useState(false);
  const save = async (form: FormData): Promise<void> => {
    const id = connection?.id ?? textOf(form, "id") ?? "";
    await mutate(SetConnection, { id, input: inputOf(form, connection), ...preconditionOf(connection) });
  };
  const extraKeys = connection?.extraKeys.join(", ");
  return (
    <Dialog title={connection ? `Edit ${connection.id}` : "Add a connection"} submitLabel="Save" onSubmit={save}>
      {!connection && <TextField label="Id" name="id" required />}
      {connection?.readable === false && <KeyLost />}
      <div className="field-pair">
        <TextField
          label="Type"
          name="type"
          placeholder="postgres, http, aws…"
          defaultValue={connection?.type}
          required
        />
        <TextField label="Database or schema" name="schema" defaultValue={connection?.schema ?? ""} />
        <TextField label="Host" name="host" defaultValue={connection?.host ?? ""} />
        <TextField label="Port" name="port" type="number" min={1} max={65535} defaultValue={connection?.port ?? ""} />
        <TextField label="Login" name="login" defaultValue={connection?.login ?? ""} />
        <TextField
          label="Password"
          name="password"
          type="password"
          autoComplete="new-password"
          placeholder={connection?.hasPassword ? "Unchanged" : undefined}
          onChange={({ target }) => setTypedPassword(target.value !== "")}
        />
      </div>
      {connection?.hasPassword && !typedPassword && <Checkbox label="Remove the password" name="removePassword" />}
      <TextArea
        label="Extra"
        name="extra"
        hint={
          extraKeys
            ? `A JSON object of the fields to change. The stored ones (${extraKeys}) stay, unless you set them to null.`
            : "Further settings, as a JSON object."
        }
      />
      <TextField label="Description" name="description" defaultValue={connection?.description ?? ""} />
    </Dialog>
  );
}
