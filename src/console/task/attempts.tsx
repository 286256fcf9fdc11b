import { Braces, ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { isFinalTaskState } from "../../../sdk/contract/states.js";
import { useLive } from "../data/live.js";
import { TaskArguments } from "../generated/documents.js";
import type { AttemptRowFragment, TaskInstanceKey, TaskState } from "../generated/types.js";
import { setParams, useHref, versionPath } from "../lib/address.js";
import { inWords } from "../lib/format.js";
import { lookOf } from "../lib/states.js";
import { Code, Json } from "../ui/code.js";
import { Scroller } from "../ui/layout.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { State } from "../ui/state.js";
import { Facts } from "../ui/text.js";
import { Elapsed, Time } from "../ui/time.js";

export function NoAttempt({ state }: { state: TaskState }): ReactNode {
  if (!isFinalTaskState(state))
    return (
      <Empty icon={ScrollText} title="It has not run yet">
        Its output appears here as soon as it starts.
      </Empty>
    );
  return (
    <Empty icon={ScrollText} title="No worker ran it">
      {state === "UPSTREAM_FAILED"
        ? "A task before it failed. Clear that task, and this one follows."
        : "So it has no log. Details shows what kind of task it is and what it follows."}
    </Empty>
  );
}

export function AttemptPicker({ attempts, chosen }: { attempts: AttemptRowFragment[]; chosen: number }): ReactNode {
  const latest = String(attempts.at(-1)?.number);
  if (attempts.length < 2) return null;
  // The latest is left out of the address, so that the view moves on to a retry.
  return (
    <select
      aria-label="Attempt"
      value={chosen}
      onChange={({ target: { value } }) => setParams({ attempt: value === latest ? undefined : value })}
    >
      {attempts.map(({ number }) => (
        <option key={number} value={number}>
          Attempt {number}
        </option>
      ))}
    </select>
  );
}

export function AttemptsTab({ dagId, attempts }: { dagId: string; attempts: AttemptRowFragment[] }): ReactNode {
  const href = useHref();
  return (
    <Scroller label="Attempts" className="entries">
      {attempts.toReversed().map((attempt, index) => (
        <article key={attempt.number}>
          <div className="row">
            <a href={href({ tab: "log", attempt: index === 0 ? undefined : attempt.number })}>
              Attempt {attempt.number}
            </a>
            <State state={lookOf(attempt.outcome)}>{inWords(attempt.outcome ?? "RUNNING")}</State>
          </div>
          <Facts
            inline
            facts={[
              ["Started", attempt.startedAt && <Time at={attempt.startedAt} />],
              ["Duration", attempt.startedAt && <Elapsed of={attempt} />],
              [
                "Version",
                attempt.version && <a href={versionPath(dagId, attempt.version.number)}>{attempt.version.number}</a>,
              ],
              ["Worker", attempt.workerId],
            ]}
          />
          {attempt.error && <Code text={attempt.error.message} />}
        </article>
      ))}
    </Scroller>
  );
}

export function ArgumentsTab({
  task,
  attempt,
  picker,
}: {
  task: TaskInstanceKey;
  attempt: number;
  picker: ReactNode;
}): ReactNode {
  const query = useLive(TaskArguments, { task }, ["TASK_INSTANCE"]);
  return (
    <Loaded from={query}>
      {({ taskInstance }) => {
        const rendered = taskInstance?.attempts.find(({ number }) => number === attempt)?.renderedArguments;
        if (!rendered) {
          return (
            <Empty icon={Braces} title="No rendered arguments">
              Only operators have templates to render. A function's inputs are the XComs of the tasks before it.
            </Empty>
          );
        }
        return (
          <Scroller label="Rendered arguments" className="prose">
            {picker}
            {Object.entries(rendered).map(([name, value]) => (
              <div key={name}>
                <h3>{name}</h3>
                {typeof value === "string" ? <Code text={value} /> : <Json value={value} />}
              </div>
            ))}
          </Scroller>
        );
      }}
    </Loaded>
  );
}
