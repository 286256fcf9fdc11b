import { Resource } from "../api.js";
import { idOf } from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { filterOf, type PageOptions, type Pages } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { checkedJson } from "../values.js";

export type AssetEvent = types.AssetEventFieldsFragment;
export type Lineage = types.LineageFieldsFragment;

export interface AssetDetails {
  name: string;
  /** Null if no update is stored that the token sees. */
  lastUpdatedAt: string | null;
  /** The ids of the DAGs that update it, up to 1,000. */
  producers: string[];
  /** The ids of the DAGs that are scheduled on it, up to 1,000. */
  consumers: string[];
}

export class AssetsResource extends Resource {
  /** Null if no DAG or event names it. */
  async get(name: string, options?: CallOptions): Promise<AssetDetails | null> {
    const asset = await this.api.query(documents.GetAsset, { name }, options);
    return (
      asset && { ...asset, producers: asset.producers.nodes.map(idOf), consumers: asset.consumers.nodes.map(idOf) }
    );
  }

  list(options: PageOptions & { text?: string | undefined } = {}): Pages<Pick<AssetDetails, "name" | "lastUpdatedAt">> {
    return this.api.pages(documents.ListAssets, filterOf(options), options);
  }

  /** What the asset depends on and what depends on it, across DAGs. Without an asset, how all of them are joined. */
  lineage(
    asset?: string,
    options: CallOptions & { direction?: types.LineageDirection | undefined; depth?: number | undefined } = {},
  ): Promise<Lineage> {
    const { direction = "BOTH", depth } = options;
    return this.api.query(documents.GetLineage, { asset, direction, depth }, options);
  }

  /** Updates of assets, newest first. */
  events(options: PageOptions & { asset?: string | undefined } = {}): Pages<AssetEvent> {
    return this.api.pages(documents.ListAssetEvents, filterOf(options), options);
  }

  /** Reports that an outside system has updated an asset. */
  async post(asset: string, options?: CallOptions & { extra?: unknown }): Promise<AssetEvent> {
    const variables = { asset, extra: checkedJson(options?.extra, "The value of extra") };
    return (await this.api.mutate(documents.PostAssetEvent, variables, options, "once")).assetEvent;
  }
}
