import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createClient } from "dagwire";
import { startTestServer } from "../../support/server.js";
import { until } from "./real-airflow.js";

/** Removes a template's indentation, so that Python can be written inline. */
export function dedent(text: string): string {
  const [, indent = ""] = /^\n( *)/.exec(text) ?? [];
  return text.replaceAll(`\n${indent}`, "\n");
}

/** A folder with these files, named relative to its dags/. */
export function writeProject(files: Record<string, string>) {
  const home = mkdtempSync(join(tmpdir(), "dagwire-airflow-"));
  const dags = join(home, "dags");
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(dags, name)), { recursive: true });
    writeFileSync(join(dags, name), dedent(text));
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { home, dags, write, remove: () => rmSync(home, { recursive: true, force: true }) };
}

/** A server on a dags folder or on built DAGs, once the `awaited` DAGs have loaded. */
export async function serve(dags: string | object[], awaited: string[], options: object = {}) {
  const server = await startTestServer({ dags, ...options });
  const client = createClient(server);
  const ids = async () => (await client.dags.list().toArray()).map(({ id }) => id);
  const start = async (id: string, more: object = {}) => {
    await client.dags.unpause(id);
    return client.runs.trigger(id, more);
  };
  const stop = () => client.close().then(() => server.stop());
  const haveLoaded = () => ids().then((found) => awaited.every((id) => found.includes(id)));
  await until(`${awaited} to load`, 90_000, haveLoaded).catch((error) => stop().then(() => Promise.reject(error)));
  return {
    server,
    client,
    start,
    run: async (id: string, more?: object) => client.runs.wait(await start(id, more)),
    task: (run: { id: string }, taskId: string, mapIndex = -1) => {
      const key = { runId: run.id, taskId, mapIndex };
      return {
        key,
        get: () => client.tasks.get(key),
        state: async () => (await client.tasks.get(key))?.state,
        log: () => client.logs.read(key).catch(() => ""),
        value: async (name?: string) => (await client.xcoms.get(key, { key: name }))?.value,
      };
    },
    stop,
  };
}

export type Served = Awaited<ReturnType<typeof serve>>;
