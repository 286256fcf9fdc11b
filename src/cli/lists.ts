import type { Command } from "commander";
import type { Client, Pages } from "../../sdk/client/index.js";
import { apiCommand, warnOfUnknownDags } from "./connect.js";
import { wholeNumber } from "./inputs.js";
import { type Columns, report, table, warn } from "./output.js";

const DEFAULT_LIMIT = 50;

interface List<Row, Flags> {
  /** Default: `list`. */
  usage?: string;
  description: string;
  /** What to say when there is nothing. */
  empty: string;
  /** A history shows its latest rows unless asked for more. Other lists show everything. */
  history?: boolean;
  fetch(client: Client, flags: Flags, argument: string): Pages<Row> | Promise<Row[]>;
  /** Runs after the list, to say why rows may be missing. */
  warnings?(client: Client): Promise<void>;
}

export function listCommand<Row, Flags = object>(
  parent: Command,
  list: List<Row, Flags>,
  columns: Columns<Row> | ((rows: Row[]) => Columns<Row>),
): Command {
  const { usage = "list", description, empty, history, fetch, warnings } = list;
  const command = apiCommand<Flags & { limit?: number; all?: boolean; dag?: string | string[] }>(
    parent,
    usage,
    description,
    async (client, flags, argument) => {
      const limit = flags.all ? Infinity : (flags.limit ?? Infinity);
      const source = await fetch(client, flags, argument);
      const fetched = Array.isArray(source) ? source : await source.toArray(limit + 1);
      const rows = fetched.slice(0, limit);
      const shown = typeof columns === "function" ? columns(rows) : columns;
      report(flags, rows, () => (fetched.length > 0 ? table(rows, shown) : empty));
      await warnOfUnknownDags(client, flags.dag);
      await warnings?.(client);
      if (fetched.length > limit)
        warn(`These are the first ${limit}. Raise --limit to see more${history ? ", or pass --all" : ""}.`);
    },
  );
  command.option("--limit <count>", "how many to show at most", wholeNumber, history ? DEFAULT_LIMIT : undefined);
  return history ? command.option("--all", "show them all") : command;
}
