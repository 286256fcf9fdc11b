import { Database, Workflow, X } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useLive } from "../data/live.js";
import { useIsLimited } from "../data/session.js";
import { AssetLineage } from "../generated/documents.js";
import type { LineageGraphFragment } from "../generated/types.js";
import { Canvas } from "../graph/canvas.js";
import { type Box, layOut, NODE_HEIGHT } from "../graph/layout.js";
import { dagPath, setParams, useHref } from "../lib/address.js";
import { countOf } from "../lib/format.js";
import { outlineOf } from "../lib/outline.js";
import { Button } from "../ui/buttons.js";
import { SearchBox } from "../ui/filters.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { RelativeTime } from "../ui/time.js";
import { assetNodeId, asTasks, type LineageNode, nodesOf } from "./lineage-nodes.js";

const NODE_SIZE = { width: 250, height: NODE_HEIGHT };

interface NodeProps {
  box: Box;
  node: LineageNode;
  selected: boolean;
  tiny: boolean;
}

function Caption({ node: { asset, producers } }: { node: LineageNode }): ReactNode {
  const never = useIsLimited() ? "No update you can see" : "Never updated";
  if (!asset) return "Reads, and updates no asset";
  return (
    <>
      {asset.lastUpdatedAt ? <RelativeTime at={asset.lastUpdatedAt} /> : never}
      {producers.size > 0 && ` · ${[...producers].join(", ")}`}
    </>
  );
}

function Node({ box: { x, y, width, height }, node, selected, tiny }: NodeProps): ReactNode {
  const href = useHref();
  const { asset, name } = node;
  return (
    <div
      className="graph-node"
      style={{ left: x, top: y, width, height }}
      data-selected={selected || undefined}
      data-tiny={tiny || undefined}
    >
      <div className="face">
        <a href={asset ? href({ asset: name }) : dagPath(name)} title={name}>
          {tiny ? (
            <span className="unseen">{name}</span>
          ) : (
            <>
              {asset ? <Database /> : <Workflow />}
              <span className="stacked">
                <strong>{name}</strong>
                <small>
                  <Caption node={node} />
                </small>
              </span>
            </>
          )}
        </a>
      </div>
    </div>
  );
}

interface LineageProps {
  /** The asset whose lineage is shown; null for all. */
  of: string | null;
  /** The asset whose panel is open. */
  open: string | null;
}

function LineageGraph({ lineage, of, open }: LineageProps & { lineage: LineageGraphFragment }): ReactNode {
  const { assets, truncated } = lineage;
  const nodes = useMemo(() => nodesOf(lineage), [lineage]);
  // As text, so that an update of an asset does not lay the graph out again.
  const shape = useMemo(() => JSON.stringify(asTasks(nodes)), [nodes]);
  const layout = useMemo(
    () => layOut(outlineOf({ tasks: JSON.parse(shape), groups: [] }), new Set(), () => NODE_SIZE),
    [shape],
  );
  const selected = open ?? of;
  const selectedId = selected === null ? null : assetNodeId(selected);

  const findNext = (text: string): void => {
    const matches = assets.filter(({ name }) => name.toLowerCase().includes(text.trim().toLowerCase()));
    const next = matches[(matches.findIndex(({ name }) => name === open) + 1) % matches.length];
    if (next) setParams({ asset: next.name });
  };
  const tools = (
    <>
      <SearchBox
        label="Find an asset"
        onKeyDown={({ key, currentTarget }) => key === "Enter" && findNext(currentTarget.value)}
      />
      {of && (
        <Button icon={X} title={of} onClick={() => setParams({ of: undefined })}>
          Only one asset's lineage
        </Button>
      )}
      <span className="muted">
        {countOf(assets.length, "asset")}
        {truncated && ", and more than can be shown. Open one to see its own lineage."}
      </span>
    </>
  );
  return (
    <Canvas
      label="Lineage"
      layout={layout}
      selectedId={selectedId}
      tools={tools}
      drawNode={(box, tiny) => (
        <Node
          key={box.item.id}
          box={box}
          node={nodes.get(box.item.id) as LineageNode}
          selected={box.item.id === selectedId}
          tiny={tiny}
        />
      )}
    />
  );
}

export function LineageView({ of, open }: LineageProps): ReactNode {
  return (
    <Loaded from={useLive(AssetLineage, { asset: of }, ["ASSET", "DAG"])}>
      {({ lineage }) =>
        lineage.assets.length > 0 ? (
          <LineageGraph key={of} lineage={lineage} of={of} open={open} />
        ) : (
          <Empty icon={Database} title={of ? "No DAG names this asset" : "No assets yet"}>
            A task's <code>inlets</code> say what it reads, and its <code>outlets</code> what it updates.
          </Empty>
        )
      }
    </Loaded>
  );
}
