import { Ban, KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import { Confirm } from "../actions/confirm.js";
import { theList, useLiveList } from "../data/live.js";
import { RevokeToken, TokenList } from "../generated/documents.js";
import type { TokenRowFragment } from "../generated/types.js";
import { inWords } from "../lib/format.js";
import { Action } from "../ui/buttons.js";
import { PageHeader } from "../ui/layout.js";
import { Empty } from "../ui/placeholders.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, Named } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";
import { AddAction } from "./entry-actions.js";
import { TokenDialog } from "./token-dialog.js";

function RevokeAction({ token: { id, name, signIn } }: { token: TokenRowFragment }): ReactNode {
  const dialog = (): ReactNode => (
    <Confirm title={`Revoke ${name}?`} submitLabel="Revoke" change={(mutate) => mutate(RevokeToken, { id })}>
      {signIn
        ? "This signs the person out, and ends the tokens made from the sign-in. They can sign in again while their groups allow it."
        : "Whatever uses it is cut off at once. This cannot be undone."}
    </Confirm>
  );
  return <Action needs="tokenRevoke" icon={Ban} label={`Revoke ${name}`} iconOnly dialog={dialog} />;
}

function noteOf({ signIn, subject }: TokenRowFragment): string | null {
  return subject && (signIn ? `Sign-in of ${subject}` : `Ends with the sign-in of ${subject}`);
}

function rolesOf({ grants }: TokenRowFragment): string {
  return grants.map(({ role, dagIds }) => `${inWords(role)}${dagIds ? ` on ${dagIds.join(", ")}` : ""}`).join("; ");
}

const COLUMNS: Column<TokenRowFragment>[] = [
  { title: "Token", cell: (token) => <Named name={token.name} note={noteOf(token)} /> },
  { title: "Role", cell: (token) => <Clipped text={rolesOf(token)} /> },
  { title: "Created", width: 110, from: "medium", cell: ({ createdAt }) => <RelativeTime at={createdAt} /> },
  {
    title: "Expiry",
    width: 110,
    from: "small",
    cell: ({ expiresAt }) => (expiresAt ? <RelativeTime at={expiresAt} /> : "Never"),
  },
  { title: "Actions", untitled: true, width: 52, end: true, cell: (token) => <RevokeAction token={token} /> },
];

export function TokensPage(): ReactNode {
  const list = useLiveList(TokenList, {}, ["TOKEN"], theList);
  const empty = (
    <Empty icon={KeyRound} title="No tokens yet">
      Add one for each service and worker, with no more rights than it needs.
    </Empty>
  );
  return (
    <>
      <PageHeader
        title="Tokens"
        count={list.total}
        actions={<AddAction needs="tokenCreate" name="token" dialog={() => <TokenDialog />} />}
      />
      <ListTable label="Tokens" list={list} columns={COLUMNS} keyOf={({ id }) => id} rowHeight={52} empty={empty} />
    </>
  );
}
