import type { Command } from "commander";
import { apiCommand, found } from "../connect.js";
import { parseJson } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, fields, instant, report, valueText } from "../output.js";

export function register(program: Command): void {
  const assets = program.command("assets").description("list assets, and report their updates");

  listCommand(
    assets,
    {
      description: "list assets",
      empty: "No DAG produces or consumes an asset.",
      fetch: (client) => client.assets.list(),
    },
    { asset: ({ name }) => name },
  );

  apiCommand(assets, "show <asset>", "show the DAGs that produce and consume an asset", async (client, flags, name) => {
    const asset = found(await client.assets.get(name), `asset "${name}"`, "assets list");
    report(flags, asset, fields({ Asset: name, Producers: asset.producers, Consumers: asset.consumers }));
  });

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
      report(flags, await client.assets.post(name, { extra }), `Posted an update of ${name}.`);
    },
  ).option("--extra <json>", "data for the runs that it causes");
}
