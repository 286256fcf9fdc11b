import type { Worker, WorkerOptions } from "./start-hosted.js";

export type { Worker, WorkerOptions };

/** Hosts DAGs in this process. Resolves once the server has registered them. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  // Every DAG file imports this module, and few of them need a socket.
  const { startHostedWorker } = await import("./start-hosted.js");
  return startHostedWorker(options);
}
