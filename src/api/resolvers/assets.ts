import { assetName, type Json } from "../../../sdk/contract/index.js";
import type { Context } from "../context.js";
import type { Resolvers } from "../generated/resolvers.js";
import type { Asset, AssetEvent, Dag, Page } from "./models.js";
import { mutations } from "./mutations.js";
import { type PageArgs, pageOfItems, pageOfRows } from "./reads/page.js";
import { decode, includesText, unknown } from "./values.js";

async function isLinked({ reads }: Context, name: string): Promise<boolean> {
  return (await reads.queries.assets.names(name)).length > 0;
}

function eventsOf({ reads }: Context, name: string | null | undefined, page: PageArgs): Page<AssetEvent> {
  return pageOfRows(reads.queries.assets.events(name), page);
}

function dagsThat(kind: "PRODUCES" | "CONSUMES"): (asset: Asset, page: PageArgs, context: Context) => Page<Dag> {
  return ({ name }, page, { reads }) => pageOfRows(reads.queries.assets.dags(kind, name), page);
}

export const assets: Resolvers = {
  Query: {
    asset: async (_, args, context) => {
      const name = assetName(args.name);
      const known = (await isLinked(context, name)) || (await eventsOf(context, name, { first: 1 }).nodes()).length > 0;
      return known ? { name } : null;
    },
    assets: async (_, { text, ...page }, context) => {
      const names = await context.reads.queries.assets.names();
      const wanted = text && assetName(text);
      const found = names.filter((name) => includesText(name, wanted)).map((name) => ({ name }));
      return pageOfItems(found, ({ name }) => name, page);
    },
    assetEvents: (_, { asset, ...page }, context) => eventsOf(context, asset && assetName(asset), page),
  },
  Mutation: mutations({
    assetEventPost: async ({ asset: written, extra }, context) => {
      const asset = assetName(written);
      const { services, principal } = context;
      if (principal.dagIds && !(await isLinked(context, asset))) throw unknown("NOT_FOUND", "asset", asset);
      return { assetEvent: await services.scheduler.postAssetEvent(asset, (extra ?? undefined) as Json, principal) };
    },
  }),
  Asset: {
    lastUpdatedAt: ({ name }, _, { reads }) => reads.queries.assets.lastUpdatedAt(name),
    producers: dagsThat("PRODUCES"),
    consumers: dagsThat("CONSUMES"),
    events: ({ name }, page, context) => eventsOf(context, name, page),
  },
  AssetEvent: {
    asset: ({ asset }) => ({ name: decode(asset) }),
    extra: (event, _, { reads }) => reads.json("assetEvent", event, "extra"),
    masked: (event, _, { reads }) => reads.masked("assetEvent", event, "extra"),
    preview: (event, _, { reads }) => reads.preview("assetEvent", event, "extra"),
    run: ({ runId }, _, { reads }) => reads.run(runId),
  },
};
