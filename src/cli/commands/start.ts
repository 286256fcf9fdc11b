import type { Command } from "commander";
import { DEFAULT_DATA, DEFAULT_PORT } from "../../server/data-folder.js";
import type { Server, ServerOptions } from "../../server/index.js";
import { DEFAULT_DAGS } from "../folder.js";
import { limitHeap } from "../heap.js";
import { wholeNumber } from "../inputs.js";
import { print } from "../output.js";
import { stopRequested } from "../worker-signals.js";

/** Enough for the last lines to be written. */
const EXIT_DELAY_MS = 100;

function withListenFlags(command: Command): Command {
  return command
    .option("--data <folder>", "the folder for the database, the admin token and the encryption key", DEFAULT_DATA)
    .option("--port <number>", "the port to listen on; 0 takes any free one", wholeNumber, DEFAULT_PORT)
    .option("--host <address>", "the address to listen on; 0.0.0.0 lets other machines in", "127.0.0.1")
    .option("--retention <duration>", "delete runs that ended longer ago than this (default: keep them all)");
}

function welcome({ url, token, leading }: Server, { dags, data, adminToken }: ServerOptions): string {
  const dataFlag = data === DEFAULT_DATA ? "" : ` --data ${data}`;
  // A token that was given to the server is its owner's to hand out, and stays out of the server's log.
  const signIn = (adminToken ?? process.env.DAGWIRE_ADMIN_TOKEN)?.trim() ? "" : `#token=${encodeURIComponent(token)}`;
  const next = dags ? ["dags list", "runs trigger <dag> --watch"] : ["worker --dags dags", "dags list"];
  return [
    `Dagwire is listening on ${url}${leading ? "" : " as a standby"}`,
    "",
    `  Console  ${url}/${signIn}`,
    `  GraphQL  ${url}/graphql`,
    ...(dags ? [`  DAGs     ${dags}`] : []),
    "",
    "Try, in another terminal:",
    ...next.map((command) => `  npx dagwire ${command}${dataFlag}`),
    "",
  ].join("\n");
}

async function serve(options: ServerOptions): Promise<void> {
  limitHeap();
  const { startServer } = await import("../../server/index.js");
  const stopping = stopRequested();
  const server = await startServer(options);
  print(welcome(server, options));
  await stopping;
  print(options.dags ? "Stopping once running tasks have finished. Signal again to stop at once." : "Stopping.");
  await server.stop();
  // The trace exporter's retries cannot be cancelled, and would keep the process for as long as a collector is down.
  setTimeout(() => process.exit(), EXIT_DELAY_MS).unref();
}

export function register(program: Command): void {
  withListenFlags(program.command("start"))
    .description("run the API, the scheduler, the console and a worker")
    .option("--dags <folder>", "the folder of DAG files", DEFAULT_DAGS)
    .option("--concurrency <number>", "how many tasks run at once (default: 32)", wholeNumber)
    .action((options: ServerOptions) => serve(options));
  withListenFlags(program.command("server"))
    .description("run the API, the scheduler and the console, with no worker")
    .action((options: ServerOptions) => serve(options));
}
