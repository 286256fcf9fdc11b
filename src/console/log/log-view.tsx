import { ChevronDown, ChevronsDown, ChevronUp, Clock, Download, ScrollText } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { TaskInstanceKey } from "../generated/types.js";
import { countOf, formatNumber, instanceName } from "../lib/format.js";
import { timeZone } from "../lib/settings.js";
import { useStore } from "../lib/store.js";
import { IconButton } from "../ui/buttons.js";
import { download } from "../ui/code.js";
import { SearchBox } from "../ui/filters.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { patternOf } from "./lines.js";
import { LogText } from "./log-text.js";
import { useLog } from "./use-log.js";

export function LogView({
  task,
  attempt,
  picker,
}: {
  task: TaskInstanceKey;
  attempt: number;
  picker: ReactNode;
}): ReactNode {
  const query = useLog(task, attempt);
  const log = query.data;
  const [following, setFollowing] = useState(true);
  const [timed, setTimed] = useState(true);
  const zone = useStore(timeZone);
  const [typed, setTyped] = useState("");
  // A new object for each jump, so that a jump to the same match scrolls to it again.
  const [jump, setJump] = useState({ position: 0 });
  const { position } = jump;

  const pattern = useMemo(() => patternOf(typed), [typed]);
  const matches = useMemo(() => {
    const found: number[] = [];
    if (pattern && log) for (const [index, line] of log.text.lines.entries()) if (pattern.test(line)) found.push(index);
    return found;
  }, [log, pattern]);

  const goTo = (next: number): void => {
    setJump({ position: (next + matches.length) % matches.length || 0 });
    setFollowing(false);
  };
  const lineCount = log && countOf(log.text.lines.length, "line");
  const matchCount =
    matches.length > 0 ? `${formatNumber(position + 1)} of ${formatNumber(matches.length)}` : "No match";

  return (
    <>
      <div className="toolbar log-tools">
        {picker}
        <SearchBox
          label="Search the log"
          value={typed}
          onChange={({ target }) => {
            setTyped(target.value);
            goTo(0);
          }}
          onKeyDown={({ key, shiftKey }) => key === "Enter" && goTo(position + (shiftKey ? -1 : 1))}
        />
        <small className="numeric" aria-live={pattern ? "polite" : "off"}>
          {pattern ? matchCount : lineCount}
        </small>
        <div className="actions">
          {pattern && <IconButton icon={ChevronUp} label="Previous match" onClick={() => goTo(position - 1)} />}
          {pattern && <IconButton icon={ChevronDown} label="Next match" onClick={() => goTo(position + 1)} />}
          <IconButton
            icon={Clock}
            label={`Show times, in ${zone}`}
            aria-pressed={timed}
            onClick={() => setTimed(!timed)}
          />
          <IconButton
            icon={ChevronsDown}
            label="Follow the end"
            aria-pressed={following}
            onClick={() => setFollowing(!following)}
          />
          <IconButton
            icon={Download}
            label="Download the log"
            onClick={() =>
              download(`${task.runId}-${instanceName(task)}-attempt-${attempt}.log`, log?.text.pieces ?? [])
            }
          />
        </div>
      </div>
      <Loaded from={query}>
        {({ text: { lines, times }, open }) =>
          lines.length > 0 ? (
            <LogText
              lines={lines}
              times={timed ? times : undefined}
              pattern={pattern}
              current={matches[position]}
              jump={jump}
              following={following}
              setFollowing={setFollowing}
            />
          ) : (
            <Empty icon={ScrollText} title={open ? "No output yet" : "No output"}>
              What the task prints, or passes to <code>context.log</code>, appears here.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
