import type { Command } from "commander";
import { apiCommand } from "../connect.js";
import { wholeNumber } from "../inputs.js";
import { listCommand } from "../lists.js";
import { brief, count, report } from "../output.js";

export function register(program: Command): void {
  const pools = program.command("pools").description("limit how many tasks use something at once");

  listCommand(
    pools,
    {
      description: "list pools",
      empty: "No pools. Create one with `dagwire pools set <name> <slots>`.",
      fetch: (client) => client.pools.list(),
    },
    {
      pool: ({ name }) => name,
      slots: ({ slots }) => slots,
      used: ({ used }) => used,
      waiting: ({ waiting }) => waiting,
      description: ({ description }) => brief(description),
    },
  );

  apiCommand<{ description?: string }, [string, number]>(
    pools,
    "set <name>",
    "create or change a pool",
    async (client, flags, name, slots) => {
      const pool = await client.pools.set(name, { slots, description: flags.description });
      report(flags, pool, `Pool ${name} has ${count(pool.slots, "slot")}.`);
    },
  )
    .argument("<slots>", "how many slots it has", wholeNumber)
    .option("--description <text>", "what it is for");

  apiCommand(pools, "delete <name>", "delete a pool", async (client, flags, name) => {
    await client.pools.delete(name);
    report(flags, { deleted: name }, `Deleted pool ${name}.`);
  });
}
