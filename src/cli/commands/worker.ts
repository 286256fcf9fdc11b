import type { Command } from "commander";
import { toMilliseconds } from "../../../sdk/contract/duration.js";
import { resolveServer, type ServerFlags, withServerFlags } from "../connect.js";
import { names, wholeNumber } from "../inputs.js";
import { print } from "../output.js";
import { stopRequested } from "../worker-signals.js";

/** How long a worker that is told twice to stop tries to report the tasks that it has cut short. */
const HURRIED_DELIVERY_MS = 500;

interface WorkerFlags extends ServerFlags {
  dags?: string;
  deploy?: string;
  concurrency?: number;
  queues?: string[];
  name?: string;
  grace: string;
}

async function work(flags: WorkerFlags): Promise<void> {
  const { dags, deploy, concurrency, queues, name } = flags;
  const server = resolveServer(flags);
  const graceMs = toMilliseconds(flags.grace, "--grace");
  const { FolderWorker } = await import("../../runner/folder-worker.js");
  const { credentialsIn, DEFAULT_DATA } = await import("../../server/data-folder.js");
  const credentials = await credentialsIn(flags.data ?? DEFAULT_DATA);
  const worker = new FolderWorker({
    dags,
    deploy,
    notice: (text) => process.stderr.write(text),
    onStatus: (message) => print(message),
  });
  const stopping = stopRequested(() => worker.stop(0, HURRIED_DELIVERY_MS));
  try {
    const { registered, refused } = worker.connect({ ...server, concurrency, queues, name }, credentials);
    const hint = dags ? "" : " It runs operators, and what `dagwire deploy` publishes. Pass --dags to serve a folder.";
    void registered.then((count) => print(`The worker is ready, with ${count} DAG${count === 1 ? "" : "s"}.${hint}`));
    const refusal = await Promise.race([stopping, refused]);
    if (refusal) throw refusal;
    print("Stopping once running tasks have finished. Signal again to stop at once.");
  } finally {
    await worker.stop(graceMs);
  }
}

export function register(program: Command): void {
  const command = program
    .command("worker")
    .description("run the tasks of a dags folder or a deploy, and operators, for a server")
    .option("--dags <folder>", "the folder of DAG files (default: none)")
    .option("--deploy <name>", "the deploy whose code it runs, and that its folder is published as")
    .option("--concurrency <number>", "how many tasks run at once (default: 32)", wholeNumber)
    .option("--queues <names>", "the queues to take tasks from, with commas between (default: default)", names)
    .option("--name <name>", "shown in the list of workers (default: the host's name and the process id)")
    .option("--grace <duration>", "how long running tasks may take to finish when it is told to stop", "30s");
  withServerFlags(command).action((flags: WorkerFlags) => work(flags));
}
