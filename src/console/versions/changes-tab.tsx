import { Equal } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { VersionChanges } from "../generated/documents.js";
import type { WholeDiffFragment } from "../generated/types.js";
import { useWholeNumber } from "../lib/address.js";
import { inWords } from "../lib/format.js";
import { Code } from "../ui/code.js";
import { TextFilter } from "../ui/filters.js";
import { Scroller } from "../ui/layout.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { edgeName, optionName } from "./describe.js";

/** As lines of a patch. */
function signed(sign: "+" | "-", texts: string[]): string[] {
  return texts.flatMap((text) => text.split("\n")).map((line) => `${sign} ${line}`);
}

function jsonOf(value: unknown): string[] {
  return value === null ? [] : [JSON.stringify(value, null, 2)];
}

function optionLines({ before, after }: WholeDiffFragment["options"][number]): string[] {
  if (before === null && after === null) return ["It has changed. Your token may not see its values."];
  return [...signed("-", jsonOf(before)), ...signed("+", jsonOf(after))];
}

function Part({ title, lines }: { title: string; lines: string[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <div>
      <h3>{title}</h3>
      <Code patch text={lines.join("\n")} />
    </div>
  );
}

function Differences({ diff }: { diff: WholeDiffFragment }): ReactNode {
  const { tasksAdded, tasksRemoved, edgesAdded, edgesRemoved, options, files } = diff;
  if ([tasksAdded, tasksRemoved, edgesAdded, edgesRemoved, options, files].flat().length === 0) {
    return (
      <Empty icon={Equal} title="No difference to show">
        Its {diff.codeCompared ? "files, " : ""}graph and options are those of version {diff.from.number}.
      </Empty>
    );
  }
  return (
    <Scroller label="Changes" className="prose parts">
      <Part title="Tasks" lines={[...signed("-", tasksRemoved), ...signed("+", tasksAdded)]} />
      <Part
        title="Dependencies"
        lines={[...signed("-", edgesRemoved.map(edgeName)), ...signed("+", edgesAdded.map(edgeName))]}
      />
      {options.map((option) => (
        <Part key={optionName(option)} title={`Option ${optionName(option)}`} lines={optionLines(option)} />
      ))}
      {files.map(({ path, change, patch, hiddenReason }) => (
        <div key={path}>
          <h3>
            {path} <span className="tag">{inWords(change)}</span>
          </h3>
          {patch === null ? (
            <p className="muted">{hiddenReason}</p>
          ) : (
            <Code patch text={patch.slice(Math.max(0, patch.search(/^@@/m)))} file="changes.patch" />
          )}
        </div>
      ))}
    </Scroller>
  );
}

export function ChangesTab({ dagId, number }: { dagId: string; number: number }): ReactNode {
  const from = useWholeNumber("from");
  const query = useLive(VersionChanges, { dagId, number, from }, []);
  const diff = query.data?.dag?.versions.nodes[0]?.diff;
  return (
    <>
      <div className="toolbar">
        <TextFilter name="from" label="Compare with version" />
        {diff && (
          <span className="muted">
            From version {diff.from.number} to {number}
            {!diff.codeCompared && ", without their code, which is not stored"}
          </span>
        )}
      </div>
      <Loaded from={query}>
        {() =>
          diff ? (
            <Differences diff={diff} />
          ) : (
            <Empty
              icon={Equal}
              title={from === undefined ? "No version comes before it" : `There is no version ${from}`}
            >
              Type the number of a version to compare it with.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
