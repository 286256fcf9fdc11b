import { type ReactNode, useState } from "react";
import { DAY } from "../../../sdk/contract/duration.js";
import { useMutate } from "../data/mutate.js";
import { useSession } from "../data/session.js";
import { CreateToken } from "../generated/documents.js";
import type { Role } from "../generated/types.js";
import { inWords } from "../lib/format.js";
import { Dialog, openDialog } from "../ui/dialog.js";
import { Checkbox, SelectField, TextField, textOf } from "../ui/fields.js";

const ROLES: Role[] = ["VIEWER", "OPERATOR", "AUTHOR", "WORKER", "ADMIN"];

function SecretDialog({ name, secret }: { name: string; secret: string }): ReactNode {
  // Browsers offer the clipboard only to pages on HTTPS or loopback.
  const copy = async (): Promise<void> => {
    if (!navigator.clipboard) throw new Error("This page cannot use the clipboard. Select the secret, and copy it.");
    await navigator.clipboard.writeText(secret);
  };
  return (
    <Dialog title={`Token ${name}`} submitLabel="Copy and close" onSubmit={copy}>
      <TextField
        label="Secret"
        value={secret}
        readOnly
        onFocus={({ target }) => target.select()}
        hint="It is shown only this once."
      />
    </Dialog>
  );
}

export function TokenDialog(): ReactNode {
  const mutate = useMutate();
  const { viewer } = useSession();
  const [outlivesSignIn, setOutlivesSignIn] = useState(false);
  const create = async (form: FormData): Promise<void> => {
    const [name, days] = [textOf(form, "name") ?? "", textOf(form, "days")];
    const input = {
      name,
      role: form.get("role") as Role,
      dagIds: textOf(form, "dagIds")
        ?.split(/[\s,]+/)
        .filter(Boolean),
      expiresAt: days && new Date(Date.now() + Number(days) * DAY).toISOString(),
      outlivesSignIn,
    };
    const { secret } = await mutate(CreateToken, { input });
    openDialog(<SecretDialog name={name} secret={secret ?? ""} />);
  };
  return (
    <Dialog title="Add a token" submitLabel="Create" onSubmit={create}>
      <TextField label="Name" name="name" hint="Who or what uses it. The audit log shows this." required />
      <SelectField label="Role" name="role">
        {ROLES.map((role) => (
          <option key={role} value={role}>
            {inWords(role)}
          </option>
        ))}
      </SelectField>
      <TextField
        label="DAGs"
        name="dagIds"
        hint="Ids with commas between. Leave it empty for all that you administer."
      />
      {viewer.subject && (
        <Checkbox
          label="Outlives my sign-in"
          checked={outlivesSignIn}
          onChange={({ target }) => setOutlivesSignIn(target.checked)}
          hint="For a service or a worker. Otherwise it ends when your sign-in does."
        />
      )}
      {(!viewer.subject || outlivesSignIn) && (
        <TextField
          label="Days until it expires"
          name="days"
          type="number"
          min={1}
          max={36_500}
          hint="Leave it empty for as long as possible."
        />
      )}
    </Dialog>
  );
}
