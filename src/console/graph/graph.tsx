import { FoldVertical, UnfoldVertical } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { StructureFragment } from "../generated/types.js";
import { setParams, taskParams, useHref, useParams } from "../lib/address.js";
import { flatten, type Item, outlineOf, useToggled } from "../lib/outline.js";
import type { RunTasks } from "../run/run-tasks.js";
import { IconButton } from "../ui/buttons.js";
import { SearchBox } from "../ui/filters.js";
import { Canvas } from "./canvas.js";
import { layOut } from "./layout.js";
import { GraphNode, sizeOfNode } from "./node.js";

/** A graph with more tasks than this opens with its groups folded. */
const OPEN_GROUPS_UP_TO = 60;

interface GraphProps {
  structure: StructureFragment;
  /** Absent when the graph is shown apart from any run. */
  run?: RunTasks;
  note?: ReactNode;
}

export function Graph({ structure, run, note }: GraphProps): ReactNode {
  const href = useHref();
  const selectedId = useParams().get("task");
  const roots = useMemo(() => outlineOf(structure), [structure]);
  const groups = useMemo(() => flatten(roots).filter(({ task }) => !task), [roots]);
  const groupIds = (): Set<string> => new Set(groups.map(({ id }) => id));
  const [folded, toggleGroup, setFolded] = useToggled(() =>
    structure.tasks.length > OPEN_GROUPS_UP_TO ? groupIds() : new Set(),
  );
  const [listed, toggleList] = useToggled();

  // A task that is chosen from elsewhere opens the groups around it.
  const [revealedId, setRevealedId] = useState<string | null>(null);
  if (selectedId !== revealedId) {
    setRevealedId(selectedId);
    const around = groups.filter(({ id, taskIds }) => folded.has(id) && taskIds.includes(selectedId ?? ""));
    if (around.length > 0) setFolded(new Set([...folded].filter((id) => !around.some((group) => group.id === id))));
  }

  // As text, so that a change of state does not lay the graph out again.
  const listLengths = JSON.stringify([...listed].map((id) => [id, run?.summaries.get(id)?.total ?? 0]));
  const layout = useMemo(() => {
    const lengths = new Map<string, number>(JSON.parse(listLengths));
    return layOut(roots, folded, (item) => sizeOfNode(item, lengths.get(item.id)));
  }, [roots, folded, listLengths]);

  const findNext = (text: string): void => {
    const matches = structure.tasks.filter(({ id }) => id.toLowerCase().includes(text.trim().toLowerCase()));
    const next = matches[(matches.findIndex(({ id }) => id === selectedId) + 1) % matches.length];
    if (next) setParams(taskParams(next.id));
  };
  const isOpen = ({ id, task }: Item): boolean => (task ? listed.has(id) : !folded.has(id));

  const tools = (
    <>
      <SearchBox
        label="Find a task"
        onKeyDown={({ key, currentTarget }) => key === "Enter" && findNext(currentTarget.value)}
      />
      {note && <div className="chips">{note}</div>}
    </>
  );
  const folding =
    folded.size > 0 ? (
      <IconButton icon={UnfoldVertical} label="Unfold all groups" onClick={() => setFolded(new Set())} />
    ) : (
      <IconButton icon={FoldVertical} label="Fold all groups" onClick={() => setFolded(groupIds())} />
    );
  return (
    <Canvas
      label="Graph"
      layout={layout}
      selectedId={selectedId}
      tools={tools}
      actions={groups.length > 0 && folding}
      drawNode={(box, tiny) => (
        <GraphNode
          key={box.item.id}
          box={box}
          run={run}
          href={href}
          open={isOpen(box.item)}
          toggle={box.item.task ? toggleList : toggleGroup}
          selected={box.item.id === selectedId}
          tiny={tiny}
        />
      )}
    />
  );
}
