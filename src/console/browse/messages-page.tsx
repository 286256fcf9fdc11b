import { Mail } from "lucide-react";
import type { ReactNode } from "react";
import { theList, useLiveList } from "../data/live.js";
import { MessageList } from "../generated/documents.js";
import type { MessageRowFragment, MessageState, TaskState } from "../generated/types.js";
import { runPath, taskParams, useChoice, withParams } from "../lib/address.js";
import { inWords } from "../lib/format.js";
import { ChoiceFilter, TextFilter, useTextFilter } from "../ui/filters.js";
import { PageHeader } from "../ui/layout.js";
import { Empty, NoMatch } from "../ui/placeholders.js";
import { State } from "../ui/state.js";
import { type Column, ListTable } from "../ui/table.js";
import { Clipped, DagLink, Named } from "../ui/text.js";
import { RelativeTime } from "../ui/time.js";

const LOOKS: Record<MessageState, TaskState> = {
  PENDING: "DEFERRED",
  DELIVERED: "SUCCESS",
  EXPIRED: "SKIPPED",
  REFUSED: "FAILED",
};
const STATES = Object.keys(LOOKS) as MessageState[];

function Outcome({ message: { state, error, run, taskId, expiresAt } }: { message: MessageRowFragment }): ReactNode {
  return (
    <span className="stacked">
      <span>
        <State state={LOOKS[state]}>{inWords(state)}</State>
      </span>
      <small title={error ?? undefined}>
        {error ?? (run && <a href={withParams(runPath(run.id), taskParams(taskId ?? undefined))}>to {taskId}</a>)}
        {expiresAt && (
          <>
            Expires <RelativeTime at={expiresAt} />
          </>
        )}
      </small>
    </span>
  );
}

const COLUMNS: Column<MessageRowFragment>[] = [
  { title: "Name and key", cell: ({ name, key }) => <Named name={name} note={key} /> },
  { title: "DAG", cell: ({ dag }) => <DagLink id={dag.id} /> },
  { title: "State", width: "max(136px, 20cqw)", cell: (message) => <Outcome message={message} /> },
  { title: "Payload", from: "medium", cell: ({ preview }) => <Clipped code text={preview} /> },
  {
    title: "Sent",
    width: 180,
    from: "medium",
    cell: ({ createdAt, sentBy }) => (
      <>
        <RelativeTime at={createdAt} /> by {sentBy}
      </>
    ),
  },
];

export function MessagesPage(): ReactNode {
  const state = useChoice("state", STATES);
  const filter = { dagId: useTextFilter("dag"), key: useTextFilter("key"), states: state && [state] };
  const list = useLiveList(MessageList, { filter }, ["MESSAGE"], theList);
  const empty = Object.values(filter).some(Boolean) ? (
    <NoMatch what="messages" />
  ) : (
    <Empty icon={Mail} title="No messages yet">
      What is sent to a <code>d.receive()</code> task appears here, whether or not a run waits for it yet.
    </Empty>
  );
  return (
    <>
      <PageHeader title="Messages" />
      <div className="toolbar">
        <TextFilter name="dag" label="Exact DAG id" />
        <TextFilter name="key" label="Exact key" />
        <ChoiceFilter name="state" label="State of the message" all="Any state" choices={STATES} nameOf={inWords} />
      </div>
      <ListTable label="Messages" list={list} columns={COLUMNS} keyOf={({ id }) => id} rowHeight={52} empty={empty} />
    </>
  );
}
