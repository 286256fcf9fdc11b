import type { Command } from "commander";
import { listCommand } from "../lists.js";
import { instant } from "../output.js";

export function register(program: Command): void {
  listCommand(
    program.command("workers").description("see the live workers"),
    {
      description: "list workers",
      empty: "No worker is connected. Start one with `dagwire worker`.",
      fetch: (client) => client.workers.list(),
    },
    {
      worker: ({ name }) => name,
      state: ({ state }) => state,
      busy: ({ busy }) => busy,
      concurrency: ({ concurrency }) => concurrency,
      queues: ({ queues }) => queues,
      dags: ({ dagIds }) => dagIds.length,
      connected: ({ connectedAt }) => instant(connectedAt),
    },
  );
}
