import { assetName, DagwireError } from "../../../sdk/contract/index.js";
import { edgesOf, type LineageEdge, lineageOf, wholeLineage } from "../../core/lineage.js";
import type { Context } from "../context.js";
import type { Resolvers } from "../generated/resolvers.js";

const MOST_EDGES = 200_000;

/** Those of every DAG that the token sees. */
async function allEdges({ reads }: Context): Promise<{ edges: LineageEdge[]; complete: boolean }> {
  const dags = await reads.queries.assets.linkedDags();
  const versions = await Promise.all(dags.map(({ versionKey }) => reads.version(versionKey)));
  const edges: LineageEdge[] = [];
  for (const { manifest, graph } of versions) {
    for (const edge of edgesOf(manifest.id, manifest.schedule, graph.nodes)) {
      if (edges.push(edge) > MOST_EDGES) return { edges, complete: false };
    }
  }
  return { edges, complete: true };
}

export const lineage: Resolvers = {
  Query: {
    async lineage(_, { asset, direction, depth }, context) {
      if ((depth ?? 1) < 1) throw new DagwireError("INVALID_INPUT", "depth must be 1 or more.");
      const all = await allEdges(context);
      const { distances, edges, truncated } =
        asset == null
          ? wholeLineage(all.edges)
          : lineageOf(all.edges, assetName(asset), direction, depth ?? Number.POSITIVE_INFINITY);
      const assets = [...distances].map(([name, distance]) => ({ name, distance }));
      assets.sort((a, b) => a.distance - b.distance || (a.name < b.name ? -1 : 1));
      const { reads } = context;
      return { assets: reads.spendOn(assets), edges: reads.spendOn(edges), truncated: truncated || !all.complete };
    },
  },
  LineageAsset: { lastUpdatedAt: ({ name }, _, { reads }) => reads.queries.assets.lastUpdatedAt(name) },
  Task: { inlets: ({ inlets }) => inlets ?? [] },
};
