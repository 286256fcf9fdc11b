// Dagwire knows an asset by one name. Airflow's have a name and a URI, and can be reached through aliases.
import {
  type AssetCondition,
  assetName,
  isJsonObject,
  type JsonText,
  LIMITS,
  Name,
  parseWith,
  type TriggeringEvent,
} from "../../sdk/contract/index.js";
import { Exact } from "../operators/python/exact-json.js";
import type { AssetDescription, AssetDetails, DagDescription } from "./description.js";

export const aliasName = (name: string): string => `alias:${name}`;

export function conditionOf(asset: AssetDescription): AssetCondition {
  switch (asset.__type) {
    case "asset_all":
    case "asset_any": {
      const parts = asset.objects.map(conditionOf);
      if (parts.length === 1) return parts[0] as AssetCondition;
      return asset.__type === "asset_all" ? { all: parts } : { any: parts };
    }
    case "asset_alias":
      return aliasName(asset.name);
    default:
      return (asset.name ?? asset.uri) as string;
  }
}

export function leavesOf(asset: AssetDescription | null): AssetDescription[] {
  return asset === null ? [] : "objects" in asset ? asset.objects.flatMap(leavesOf) : [asset];
}

/** An update is recorded under the URI too, for `Asset.ref(uri=…)`. Airflow adds a slash to a URI that is a bare host. */
export function namesOf(asset: { name?: string | null; uri?: string | null }): string[] {
  const [name, uri] = [asset.name, asset.uri].map((part) => part && assetName(part));
  if (!name || !uri) return [(name ?? uri) as string];
  return uri === name || uri === `${name}/` || uri.length > LIMITS.keyLength ? [name] : [name, uri];
}

/** How the extra of an alias's update begins. The asset's own extra and a brace follow. */
const aliasHead = (asset: object): string => `{"asset":${JSON.stringify(asset)},"extra":`;

export interface OutletEvent {
  dest_asset_key: { name: string; uri: string };
  extra: JsonText;
  source_alias_name?: string;
}

/** The updates that a task's success records. An alias's update holds the asset that it stood for. */
export function updatesOf(
  outlets: { name?: string | null; uri?: string | null; type: string }[],
  events: OutletEvent[],
): { asset: string; extra?: string }[] {
  const updates = (asset: Parameters<typeof namesOf>[0], extra: JsonText = "{}") =>
    namesOf(asset).map((name) => ({ asset: parseWith(Name, name, "An asset's name"), extra }));
  return outlets.flatMap((outlet) => {
    if (outlet.type !== "AssetAlias") {
      const own = events.find(
        ({ dest_asset_key: { name, uri }, source_alias_name }) =>
          !source_alias_name && (outlet.name ? name === outlet.name : uri === outlet.uri),
      );
      return updates(outlet, own?.extra);
    }
    return events
      .filter((event) => event.source_alias_name === outlet.name)
      .flatMap(({ dest_asset_key: asset, extra }) => [
        ...updates(asset, extra),
        ...updates(
          { name: aliasName(outlet.name as string) },
          `${aliasHead({ ...asset, name: assetName(asset.name), uri: assetName(asset.uri) })}${extra}}`,
        ),
      ]);
  });
}

/** The assets that this worker has seen defined, by name and by URI. */
export class KnownAssets {
  private readonly assets = new Map<string, AssetDetails>();

  learn({ tasks, timetable }: DagDescription): void {
    for (const asset of [
      ...tasks.flatMap((task) => [...task.inlets, ...task.outlets]),
      ...leavesOf(timetable.assets),
    ]) {
      if (asset.__type === "asset") this.assets.set(assetName(asset.uri), asset).set(assetName(asset.name), asset);
    }
  }

  get(known: string): Required<AssetDetails> {
    const { name = known, uri = known, group = "asset", extra = {} } = this.assets.get(assetName(known)) ?? {};
    return { name, uri, group, extra };
  }

  /** What an update was about, with an alias resolved. Airflow's extras are always objects. */
  explain(event: TriggeringEvent): { asset: Required<AssetDetails>; extra: Exact; alias?: string } {
    const parsed = JSON.parse(event.extra);
    const [, alias] = /^alias:(.*)/s.exec(event.asset) ?? [];
    if (alias && parsed?.asset?.name) {
      const [known, head] = [this.get(parsed.asset.name), aliasHead(parsed.asset)];
      const isOurs = event.extra.startsWith(head) && Object.keys(parsed).length === 2;
      const extra = new Exact(isOurs ? event.extra.slice(head.length, -1) : JSON.stringify(parsed.extra ?? {}));
      return {
        asset: { ...known, ...parsed.asset, ...(assetName(known.name) === parsed.asset.name && { name: known.name }) },
        extra,
        alias,
      };
    }
    const text = parsed === null ? "{}" : isJsonObject(parsed) ? event.extra : `{"value":${event.extra}}`;
    return { asset: this.get(event.asset), extra: new Exact(text) };
  }
}
