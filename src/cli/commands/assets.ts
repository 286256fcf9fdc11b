import type { Command } from "commander";
import type { Client, Lineage } from "../../../sdk/client/index.js";
import { apiCommand, found } from "../connect.js";
import { oneOf, parseJson, wholeNumber } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, fields, instant, report, sections, table, valueText } from "../output.js";

const DIRECTIONS = ["UPSTREAM", "DOWNSTREAM", "BOTH"] as const;

const isLimited = async (client: Client): Promise<boolean> => (await client.tokens.viewer()).dagIds !== null;

const updateText = (at: string | null, limited: boolean): string =>
  instant(at) || (limited ? "none that you can see" : "never");

function lineageText({ assets, edges, truncated }: Lineage, limited: boolean): string {
  const place = (distance: number): string =>
    distance === 0 ? "" : `${Math.abs(distance)} ${distance < 0 ? "upstream" : "downstream"}`;
  return sections(
    table(assets, {
      asset: ({ name }) => name,
      distance: ({ distance }) => place(distance),
      updated: ({ lastUpdatedAt }) => updateText(lastUpdatedAt, limited),
    }),
    edges.length > 0 &&
      table(edges, {
        from: ({ from }) => from,
        to: ({ to }) => to,
        dag: ({ dagId }) => dagId,
        task: ({ taskId }) => taskId,
      }),
    truncated && "There is more. Narrow it with --direction or --depth.",
  );
}

export function register(program: Command): void {
  const assets = program.command("assets").description("list assets, and report their updates");

  listCommand(
    assets,
    {
      description: "list assets",
      empty: "No DAG produces or consumes an asset.",
      fetch: (client) => client.assets.list(),
    },
    { asset: ({ name }) => name, updated: ({ lastUpdatedAt }) => instant(lastUpdatedAt) },
  );

  apiCommand(assets, "show <asset>", "show the DAGs that produce and consume an asset", async (client, flags, name) => {
    const asset = found(await client.assets.get(name), `asset "${name}"`, "assets list");
    const Updated = updateText(asset.lastUpdatedAt, !flags.json && (await isLimited(client)));
    report(
      flags,
      asset,
      fields({ Asset: asset.name, Updated, Producers: asset.producers, Consumers: asset.consumers }),
    );
  });

  apiCommand<{ direction?: (typeof DIRECTIONS)[number]; depth?: number }>(
    assets,
    "lineage <asset>",
    "show what an asset depends on, and what depends on it",
    async (client, flags, name) => {
      found(await client.assets.get(name), `asset "${name}"`, "assets list");
      const lineage = await client.assets.lineage(name, { direction: flags.direction, depth: flags.depth });
      const limited = !flags.json && (await isLimited(client));
      report(flags, lineage, () => lineageText(lineage, limited));
    },
  )
    .option("--direction <way>", "upstream or downstream (default: both)", oneOf(DIRECTIONS))
    .option("--depth <number>", "how many steps to follow (default: all)", wholeNumber);

  listCommand(
    assets,
    {
      usage: "events [asset]",
      description: "list updates, newest first",
      empty: "No updates.",
      history: true,
      fetch: (client, _, asset) => client.assets.events({ asset }),
    },
    {
      at: ({ createdAt }) => instant(createdAt),
      asset: ({ asset }) => asset.name,
      run: ({ run }) => run?.id,
      task: ({ taskId }) => taskId,
      extra: ({ extra, masked }) => valueText(extra, masked, brief),
    },
  );

  apiCommand<{ extra?: string }>(
    assets,
    "post <asset>",
    "report that an asset has been updated",
    async (client, flags, name) => {
      const extra = flags.extra === undefined ? undefined : parseJson(flags.extra, "--extra");
      const event = await client.assets.post(name, { extra });
      report(flags, event, `Posted an update of ${event.asset.name}.`);
    },
  ).option("--extra <json>", "data for the runs that it causes");
}
