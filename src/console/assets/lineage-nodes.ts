import type { GraphTaskFragment, LineageGraphFragment } from "../generated/types.js";

/** An asset or, where a DAG reads assets and updates none, that DAG. */
export interface LineageNode {
  asset: LineageGraphFragment["assets"][number] | undefined;
  name: string;
  /** The DAGs that update the asset. */
  producers: Set<string>;
  upstreamIds: Set<string>;
}

/** An asset's name may be any text, a DAG's id too. */
export function assetNodeId(name: string): string {
  return `asset:${name}`;
}

export function nodesOf({ assets, edges }: LineageGraphFragment): Map<string, LineageNode> {
  const nodes = new Map<string, LineageNode>();
  const add = (id: string, name: string, asset?: LineageNode["asset"]): LineageNode => {
    const node = nodes.get(id) ?? { asset, name, producers: new Set(), upstreamIds: new Set() };
    nodes.set(id, node);
    return node;
  };
  for (const asset of assets) add(assetNodeId(asset.name), asset.name, asset);
  for (const { from, to, dagId } of edges) {
    const node = to === null ? add(`dag:${dagId}`, dagId) : nodes.get(assetNodeId(to));
    node?.producers.add(dagId);
    if (from !== null) node?.upstreamIds.add(assetNodeId(from));
  }
  return nodes;
}

/** The nodes as the tasks of a graph without groups, which is what the layout takes. */
export function asTasks(nodes: Map<string, LineageNode>): GraphTaskFragment[] {
  const plain = { kind: "TASK", operator: null, groupId: null, mapped: false } as const;
  return Array.from(nodes, ([id, { upstreamIds }]) => ({ ...plain, id, upstreamIds: [...upstreamIds] }));
}
