/** A worker's URL may name the socket or the API, and carry a proxy's credentials. */
function consoleOf(server = "http://127.0.0.1:4800"): string {
  const { origin, pathname } = new URL(server);
  return origin.replace(/^ws/, "http") + pathname.replace(/(\/graphql)?\/?$/, "");
}

/** The task's page in the console or, without a task, the run's. */
export function pageOfTask(server: string | undefined, runId: string, taskId: string, mapIndex: number): string {
  const base = (process.env.DAGWIRE_PUBLIC_URL || consoleOf(server)).replace(/\/$/, "");
  const query = new URLSearchParams({ task: taskId, ...(mapIndex >= 0 && { index: String(mapIndex) }) });
  return `${base}/runs/${runId}${taskId ? `?${query}` : ""}`;
}
