import { mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createClient } from "dagwire";
import { expect, onTestFinished } from "vitest";
import { FolderWorker } from "#src/runner/folder-worker.js";
import { openStore } from "#src/store/index.js";
import { eventually, type Project, testCommand, testProject } from "../runner/project.js";
import { startTestServer } from "../support/server.js";

/** A DAG whose task `t` runs once the approval `gate` has been answered. */
export function gatedDag(id: string, task: string, imports = "", options = "") {
  return `import { dag } from "dagwire"; import * as op from "dagwire/operators"; ${imports}
    export default dag("${id}", { ${options} }, (d) => d.task("t", { after: d.approval("gate", {}), ${task} }));`;
}

/** A server with no worker of its own, unless it is given a folder. */
export async function startStage(options: Parameters<typeof startTestServer>[0] = {}) {
  const server = await startTestServer(options);
  const client = createClient(server);
  onTestFinished(() => client.close().then(() => server.stop()));
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };

  /** Starts a run of a gated DAG, and gives the function that lets it go on and gives its result or its error. */
  async function begin(id: string) {
    const { id: runId } = await client.runs.trigger(id);
    await eventually(async () => expect((await client.tasks.get({ runId, taskId: "gate" }))?.state).toBe("DEFERRED"));
    return async () => {
      await client.approvals.answer({ runId, taskId: "gate" });
      const { state, result } = await client.runs.wait(runId);
      return state === "SUCCESS" ? result : (await client.tasks.get({ runId, taskId: "t" }))?.error?.message;
    };
  }

  const errors = async () => (await client.dags.importErrors().toArray()).map(({ file }) => file);
  const versionOf = async (id: string) => (await client.dags.get(id))?.version.number;
  return {
    server,
    client,
    env,
    begin,
    errors,
    versionOf,
    resultOf: async (id: string) => (await begin(id))(),
    reaches: (id: string, version: number) => eventually(async () => expect(await versionOf(id)).toBe(version)),
    reports: (...files: string[]) => eventually(async () => expect(await errors()).toEqual(files)),

    /** Resolves once it has registered. */
    async worker(dags?: string, { deploy, ...settings }: { deploy?: string; queues?: string[]; name?: string } = {}) {
      const worker = new FolderWorker({ dags, deploy, notice() {} });
      onTestFinished(() => worker.stop(0));
      await worker.connect({ url: server.url, token: server.token, ...settings }).registered;
      return worker;
    },

    async cli(project: Project, ...args: string[]) {
      const command = testCommand(project, args, env);
      const code = await command.exited;
      return { code, output: command.output };
    },

    /** The text of every stored piece. It stops the server for the while. */
    async pieces() {
      let texts: string[] = [];
      await server.restart(async () => {
        const { databaseUrl } = server.settings;
        const store = await openStore(databaseUrl ? { databaseUrl } : { file: `${server.data}/dagwire.db` });
        texts = (await store.reads.piece.findMany({ where: { uses: { some: {} } } })).map(({ text }) => text);
        await store.close();
      });
      return texts;
    },
  };
}

/** A project that has Zod installed. */
export function projectWithZod(files: Record<string, string>) {
  const project = testProject(files);
  mkdirSync(join(project.root, "node_modules"));
  symlinkSync(dirname(createRequire(import.meta.url).resolve("zod")), join(project.root, "node_modules/zod"));
  return project;
}
