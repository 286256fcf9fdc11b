// Calls about messages, named schedules, deploys, repairs, values and tokens, and those that set a run's features going.
import { deepStrictEqual, strictEqual } from "node:assert";
import { join } from "node:path";
import { type Dag, dag } from "dagwire";
import { z } from "zod";
import * as documents from "#sdk/client/generated/documents.js";
import { range } from "../support/sizes.js";
import { bounded, commandLine, countOf, type Stage } from "../support/trial.js";
import type { Call, Features } from "./calls.js";
import { writeFolder } from "./folder.js";
import { CONNECTIONS } from "./workload.js";

async function deploys({ client, server }: Stage, size: number): Promise<Features> {
  const id = `deployed_${size}`;
  const folder = join(server.data, id);
  const deploy = ["deploy", folder, "--name", id];
  for (const edition of [1, 2]) {
    writeFolder(folder, id, size, edition);
    await commandLine(server, ...deploy);
  }
  const file = join(folder, "dag.ts");
  const version = { id, number: 2 };
  const outdated = async (): Promise<string> => {
    await client.dags.pin(id, 1);
    const run = await client.runs.trigger(id);
    for await (const { taskId } of client.events.watch({ runId: run.id, ...bounded() })) if (taskId) break;
    await client.dags.unpin(id);
    return run.id;
  };
  let edition = 2;

  return {
    "Read a version's source": () => ({
      graphql: [documents.GetDagSource, version],
      sdk: ({ dags }) => dags.source(id, { version: 2 }),
      cli: ["dags", "source", id, "--version", "2"],
      shows: ["steps/", size],
    }),
    "Compare versions": () => ({
      graphql: [documents.GetDagDiff, version],
      sdk: ({ dags }) => dags.diff(id, { to: 2 }),
      cli: ["dags", "diff", id, "--to", "2"],
      shows: ["+export const column15", size],
    }),
    "Pin a version": async () => {
      await client.dags.unpin(id);
      return {
        graphql: [documents.PinDag, { id, version: 1 }],
        sdk: ({ dags }) => dags.pin(id, 1),
        cli: ["dags", "pin", id, "1"],
        shows: ['"pinned":true', 1],
      };
    },
    "Lift a pin": async () => {
      await client.dags.pin(id, 1);
      return {
        graphql: [documents.UnpinDag, { id }],
        sdk: ({ dags }) => dags.unpin(id),
        cli: ["dags", "unpin", id],
        shows: ['"pinned":false', 1],
      };
    },
    "Clear onto a new version": async () => {
      const runId = await outdated();
      await client.runs.cancel(runId);
      return {
        graphql: [documents.ClearRuns, { runs: { runId } }],
        sdk: ({ runs }) => runs.clear(runId),
        cli: ["runs", "clear", runId],
        shows: ['"to":2', 1],
      };
    },
    "Deploy a folder": () => {
      writeFolder(folder, id, size, ++edition);
      return { cli: deploy, shows: ["CHANGED", 1] };
    },
    "Check a folder": () => ({ cli: ["check", folder], shows: [id, 1] }),
    "Test a task": () => ({ cli: ["tasks", "test", file, "step_1"], shows: ["done_1", 1] }),
    "Render a task": () => ({ cli: ["tasks", "render", file, "say"], shows: ["row_", size] }),
  };
}

async function services({ client }: Stage, size: number): Promise<Features> {
  const items = range(size);
  const first = Math.min(size, 1_000);
  const [pageSize, limit] = [first, ["--limit", String(size)]];
  const id = `service_${size}`;
  const edition = (retries: number): Dag =>
    dag(id, {}, (d) => {
      const after = d.receive("paid", { key: "order", messages: { paid: z.unknown() } });
      d.task("ship", { after, retries });
    });
  const table = (item: number): string => `table_${size}_${item}`;
  const tables = dag(`tables_${size}`, {}, (d) => {
    for (const item of items)
      d.task(`make_${item}`, { inlets: [table(item >> 1), table(item)], outlets: [table(item + 1)] });
  });
  const payload = { rows: items.map((row) => ({ row })) };
  const daily = { schedule: "0 6 * * *", timezone: "Asia/Tokyo" };
  const dagIds = items.slice(0, first).map((item) => `team_${item}`);
  let made = 0;
  await client.dags.register(tables);
  await client.dags.register(edition(made));
  await client.runs.triggerMany(
    id,
    range(first).map((order) => ({ params: { order } })),
  );
  await Promise.all(
    items.flatMap((item) => [
      client.messages.send(id, "paid", { key: `early_${item}`, payload: { item } }),
      client.schedules.set(id, `customer_${item}`, { ...daily, params: { order: item } }),
      client.tokens.create({ name: `${id}_${item}`, role: "VIEWER" }),
    ]),
  );
  const upgrade = (dryRun: boolean) => async (): Promise<Call> => {
    await client.dags.register(edition(++made));
    return {
      graphql: [documents.UpgradeRuns, { runs: { dagId: id }, dryRun }],
      sdk: ({ runs }) => runs.upgrade({ dagId: id }, { dryRun }),
      cli: ["runs", "upgrade", "--dag", id, ...(dryRun ? ["--dry-run"] : [])],
      shows: ['"from":', first],
    };
  };

  return {
    "Preview an upgrade": upgrade(true),
    "Upgrade runs": upgrade(false),
    "Send a message": () => ({
      graphql: [documents.SendMessage, { dagId: id, name: "paid", input: { key: "early", payload } }],
      sdk: ({ messages }) => messages.send(id, "paid", { key: "early", payload }),
      cli: ["messages", "send", id, "paid", "--key", "early", "--payload", JSON.stringify(payload)],
      shows: ["PENDING", 1],
    }),
    "List messages": () => ({
      graphql: [documents.ListMessages, { filter: { dagId: id }, first }],
      sdk: ({ messages }) => messages.list({ dagId: id, pageSize }).page(),
      cli: ["messages", "list", "--dag", id, ...limit],
      shows: ["PENDING", first],
    }),
    "Set a named schedule": () => {
      const name = `new_${made++}`;
      return {
        graphql: [
          documents.SetSchedule,
          { dagId: id, id: name, input: { cron: [daily.schedule], params: { order: 1 } } },
        ],
        sdk: ({ schedules }) => schedules.set(id, name, { schedule: daily.schedule, params: { order: 1 } }),
        cli: ["schedules", "set", id, name, "--cron", daily.schedule, "--params", '{"order":1}'],
        shows: [name, 1],
      };
    },
    "List named schedules": () => ({
      graphql: [documents.ListSchedules, { dagId: id, first }],
      sdk: ({ schedules }) => schedules.list(id, { pageSize }).page(),
      cli: ["schedules", "list", "--dag", id],
      shows: [daily.timezone, first],
    }),
    "Trace lineage": () => ({
      graphql: [documents.GetLineage, { asset: table(0) }],
      sdk: ({ assets }) => assets.lineage(table(0)),
      cli: ["assets", "lineage", table(0)],
      shows: ["table_", size],
    }),
    "Create a token": () => {
      const input = { name: `${id}_new_${made++}`, role: "VIEWER" as const, dagIds };
      return {
        graphql: [documents.CreateToken, { input }],
        sdk: ({ tokens }) => tokens.create(input),
        cli: ["tokens", "create", input.name, "--role", "viewer", "--dag", dagIds.join()],
        shows: ["team_", first],
      };
    },
    "List tokens": () => ({
      graphql: [documents.ListTokens, { first }],
      sdk: ({ tokens }) => tokens.list({ pageSize }).page(),
      cli: ["tokens", "list"],
      shows: ["VIEWER", first],
    }),
  };
}

async function runs({ client, host }: Stage, size: number): Promise<Features> {
  const items = range(size);
  const rows = items.map((row) => ({ row, text: "A line of an order. ".repeat(50) }));
  const values = dag(`values_${size}`, {}, (d) => {
    d.task("large", { run: () => rows });
    d.task("sealed", { run: async (_, { connection }) => [(await connection("one")).password, ...rows] });
    d.task("talk", { run: (_, { emit }) => items.forEach((row) => void emit({ row })) });
  });
  let [undone, handled, users] = [0, 0, 0];
  const undoing = dag(`undoing_${size}`, {}, (d) => {
    const after = items.map((item) => d.task(`book_${item}`, { run: () => 1, undo: () => void undone++ }));
    d.task("ship", { after, run: () => Promise.reject(new Error("No courier.")) });
  });
  const receiving = dag(`receiving_${size}`, {}, (d) => {
    const keys = d.task("keys", { run: () => items });
    const all = d.receive("paid", { expand: { key: keys }, messages: { paid: z.unknown() } });
    return d.task("count", { inputs: { all }, run: ({ all }) => all.length });
  });
  const moving = dag(`moving_${size}`, {}, (d) => {
    const item = d.task("list", { run: (_, { attempt }) => items.map((item) => item + attempt) });
    d.task("each", { expand: { item }, run: () => ++handled });
  });
  const last = (id: string, options: Parameters<typeof dag>[1]): Dag =>
    dag(`${id}_${size}`, options, (d) => d.task("last", { run: (_, { params }) => params.item }));
  const debounced = last("debounced", { debounce: { key: "user", period: "1h" } });
  const replaced = last("replaced", { concurrency: { key: "user", limit: 1, onLimit: "cancelOldest" } });
  await client.connections.import(JSON.stringify(CONNECTIONS), { overwrite: true });
  await host([values, undoing, receiving, moving, debounced, replaced]);

  const ended = (id: string) => client.runs.wait(id, bounded());
  const finished = async (dag: Dag): Promise<string> => (await ended((await client.runs.trigger(dag)).id)).id;
  const [runId, movingId] = [await finished(values), await finished(moving)];
  const lastRunIn = (answer: string): string => /.*"id":"([^"]+)"/s.exec(answer)?.[1] as string;
  const trigger = ({ id }: Dag): Call => ({
    graphql: [documents.TriggerRun, { dagId: id }],
    sdk: ({ runs }) => runs.trigger(id),
    cli: ["runs", "trigger", id],
    shows: ['"created":true', 1],
  });
  const burst = ({ id }: Dag): Call => {
    const user = `user_${users++}`;
    const inputs = items.slice(0, 1_000).map((item) => ({ params: { user, item } }));
    return {
      graphql: [documents.TriggerRuns, { runs: inputs.map((input) => ({ dagId: id, input })) }],
      sdk: ({ runs }) => runs.triggerMany(id, inputs),
      shows: ['"state":', inputs.length],
    };
  };
  const xcom = (taskId: string, shows: Call["shows"]): Call => ({
    graphql: [documents.GetXCom, { task: { runId, taskId }, key: "return_value" }],
    sdk: ({ xcoms }) => xcoms.get({ runId, taskId }),
    cli: ["tasks", "xcom", runId, taskId, "--masked"],
    shows,
  });

  return {
    "Read a large XCom": () => xcom("large", ['"row"', size]),
    "Read a sealed XCom": () => xcom("sealed", ['"***"', 1]),
    "Read outputs": () => ({
      sdk: ({ outputs }) => outputs.read({ runId, taskId: "talk" }),
      cli: ["tasks", "outputs", runId, "talk"],
      shows: ['"row"', size],
    }),
    "Fail and undo a run": () => {
      undone = 0;
      const check = async (answer: string): Promise<void> =>
        deepStrictEqual([(await ended(lastRunIn(answer))).state, undone], ["FAILED", size]);
      return { ...trigger(undoing), starts: { tasks: 2 * size, check } };
    },
    "Receive messages": async () => {
      const check = async (answer: string): Promise<void> => {
        await Promise.all(items.map((key) => client.messages.send(receiving, "paid", { key })));
        strictEqual((await ended(lastRunIn(answer))).result, size);
      };
      return { ...trigger(receiving), starts: { tasks: 2 * size, check } };
    },
    "Clear a list whose items move": () => {
      handled = 0;
      const check = async (): Promise<void> =>
        deepStrictEqual([(await ended(movingId)).state, handled], ["SUCCESS", 1]);
      return {
        graphql: [documents.ClearRuns, { runs: { runId: movingId }, tasks: { taskIds: ["list"] } }],
        sdk: ({ runs }) => runs.clear(movingId, { taskIds: ["list"] }),
        cli: ["tasks", "clear", movingId, "list"],
        shows: ["REMAPPED", 1],
        starts: { tasks: 2, check },
      };
    },
    "Debounce triggers": () => {
      const call = burst(debounced);
      const check = async (answer: string): Promise<void> =>
        strictEqual(answer.split(lastRunIn(answer)).length - 1, call.shows[1]);
      return { ...call, starts: { tasks: 0, check } };
    },
    "Cancel the oldest runs": async () => {
      const call = burst(replaced);
      const check = async (answer: string): Promise<void> =>
        strictEqual((await ended(lastRunIn(answer))).result, call.shows[1] - 1);
      strictEqual(await countOf(client, "runs", { dagIds: [replaced.id], states: ["QUEUED", "RUNNING"] }), 0);
      return { ...call, starts: { tasks: 1, check } };
    },
  };
}

export async function prepareLaterCalls(stage: Stage, size: number): Promise<Features> {
  return { ...(await deploys(stage, size)), ...(await services(stage, size)), ...(await runs(stage, size)) };
}
