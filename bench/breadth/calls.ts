// The things that users ask of a server, each as it is said through GraphQL, the SDK and the command line.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Client, type Dag, dag } from "dagwire";
import * as documents from "#sdk/client/generated/documents.js";
import { range } from "../support/sizes.js";
import { bounded, type Stage } from "../support/trial.js";

/** A way is absent where that interface has no such call. */
export interface Call {
  graphql?: [document: string, variables?: Record<string, unknown>];
  sdk?(client: Client): Promise<unknown>;
  cli?: string[];
  /** Text that the answer, as JSON, must hold at least so many times. */
  shows: [text: string, times: number];
  /** The work that it sets going, which is timed too: `check` waits for that, and throws if it went wrong. */
  starts?: { tasks: number; check(answer: string): Promise<void> };
}

export type Features = Record<string, () => Call | Promise<Call>>;

const DAY = 86_400_000;
const day = (index: number): string => new Date(Date.UTC(2020, 0) + index * DAY).toISOString();

/** Sets up `size` of everything. Each feature then prepares a call, untimed, on whatever that call uses up. */
export async function prepareCalls(stage: Stage, size: number): Promise<Features> {
  const { client } = stage;
  const tag = `size_${size}`;
  const items = range(size);
  const [first, pageSize, limit] = [size, size, ["--limit", String(size)]];
  const wide = dag(`wide_${size}`, {}, (d) => {
    d.task("work", { expand: { item: items }, run: ({ item }) => item });
    return d.task("report", {
      run(_, { log }) {
        for (const item of items) log(`Row ${item} is in.`);
        return items.map((item) => ({ row: item }));
      },
    });
  });
  const manifestOf = (id: string): Dag => dag(id, {}, (d) => items.forEach((item) => void d.task(`step_${item}`)));
  const held = dag(`held_${size}`, { maxActiveRuns: 1_000 }, (d) =>
    items.forEach((item) => void d.approval(`ask_${item}`)),
  );
  const daily = dag(
    `daily_${size}`,
    { schedule: "30 2 * * *", timezone: "Europe/Berlin", paused: true },
    (d) => void d.task("step"),
  );
  const listed = items.map((item) => dag(`listed_${size}_${item}`, { tags: [tag] }, (d) => void d.task("step")));
  await stage.host([wide, held, daily, ...listed]);

  const ended = async (): Promise<string> => (await client.runs.wait(await client.runs.trigger(wide), bounded())).id;
  const started = async (): Promise<string> => {
    const { id } = await client.runs.trigger(held);
    for await (const { taskId } of client.events.watch({ runId: id, ...bounded() })) if (taskId) break;
    return id;
  };
  const queued = async (): Promise<string[]> =>
    (
      await client.runs.triggerMany(
        daily,
        items.map(() => ({})),
      )
    ).map(({ id }) => id);
  const imported = (name: string, value: unknown): [text: string, file: string] => {
    const text = JSON.stringify(Object.fromEntries(items.map((item) => [`${tag}_${item}`, value])));
    const file = join(stage.server.data, `${name}.json`);
    writeFileSync(file, text);
    return [text, file];
  };
  const [runId, heldId] = [await ended(), await started()];
  const report = { runId, taskId: "report" };
  const [variables, variablesFile] = imported("variables", "value");
  const [connections, connectionsFile] = imported("connections", "postgres://user:a-secret-word@127.0.0.1/orders");
  const params = { rows: items.map((item) => ({ row: item })) };
  const dates = { from: day(0), to: day(size) };
  await queued();
  await client.variables.import(variables);
  await client.connections.import(connections);
  await Promise.all(items.map(() => client.assets.post(tag)));
  let registered = 0;

  return {
    "Register a DAG": () => {
      const fresh = manifestOf(`fresh_${size}_${registered++}`);
      return {
        graphql: [documents.RegisterDag, { manifest: fresh.manifest }],
        sdk: ({ dags }) => dags.register(fresh),
        shows: [fresh.id, 1],
      };
    },
    "List DAGs": () => ({
      graphql: [documents.ListDags, { filter: { tags: [tag] }, first }],
      sdk: ({ dags }) => dags.list({ tags: [tag], pageSize }).page(),
      cli: ["dags", "list", "--tag", tag],
      shows: ["listed_", size],
    }),
    "Show a DAG": () => ({
      graphql: [documents.GetDag, { id: held.id }],
      sdk: ({ dags }) => dags.get(held),
      cli: ["dags", "show", held.id],
      shows: ["ask_", size],
    }),
    "Next runs": () => ({
      graphql: [documents.GetNextRuns, { id: daily.id, count: size }],
      sdk: ({ dags }) => dags.nextRuns(daily, { count: size }),
      cli: ["dags", "next", daily.id, "--count", String(size)],
      shows: ["start", size],
    }),
    "Preview a backfill": () => ({
      graphql: [documents.PreviewBackfill, { dagId: daily.id, input: dates }],
      sdk: ({ backfills }) => backfills.preview(daily, dates),
      cli: ["backfills", "create", daily.id, "--from", dates.from, "--to", dates.to, "--dry-run"],
      shows: ["CREATE", size],
    }),
    "Trigger with params": () => ({
      graphql: [documents.TriggerRun, { dagId: daily.id, input: { params } }],
      sdk: ({ runs }) => runs.trigger(daily.id, { params }),
      cli: ["runs", "trigger", daily.id, "--params", JSON.stringify(params)],
      shows: ["QUEUED", 1],
    }),
    "Trigger many": () => ({
      graphql: [documents.TriggerRuns, { runs: items.map(() => ({ dagId: daily.id })) }],
      sdk: ({ runs }) =>
        runs.triggerMany(
          daily,
          items.map(() => ({})),
        ),
      shows: ["QUEUED", size],
    }),
    "List runs": () => ({
      graphql: [documents.ListRuns, { filter: { dagIds: [daily.id] }, first }],
      sdk: ({ runs }) => runs.list({ dagId: daily.id, pageSize }).page(),
      cli: ["runs", "list", "--dag", daily.id, ...limit],
      shows: ["QUEUED", size],
    }),
    "Why a run waits": () => ({
      graphql: [documents.GetRun, { id: heldId }],
      sdk: ({ runs }) => runs.get(heldId),
      cli: ["runs", "why", heldId],
      shows: ["APPROVAL", 1],
    }),
    "List task instances": () => ({
      graphql: [documents.ListTasks, { filter: { runId }, first }],
      sdk: ({ tasks }) => tasks.list({ runId, pageSize }).page(),
      cli: ["tasks", "list", runId],
      shows: ["SUCCESS", size],
    }),
    "List XComs": () => ({
      graphql: [documents.ListXComs, { filter: { runId }, first }],
      sdk: ({ xcoms }) => xcoms.list({ runId, pageSize }).page(),
      shows: ["return_value", size],
    }),
    "Read an XCom": () => ({
      graphql: [documents.GetXCom, { task: report, key: "return_value" }],
      sdk: ({ xcoms }) => xcoms.get(report),
      cli: ["tasks", "xcom", runId, "report"],
      shows: ["row", size],
    }),
    "Read a log": () => ({
      graphql: [
        "query ($task: TaskInstanceKey!) { taskInstance(task: $task) { attempts { log { text } } } }",
        { task: report },
      ],
      sdk: ({ logs }) => logs.read(report),
      cli: ["tasks", "logs", runId, "report"],
      shows: [" is in.", size],
    }),
    "List events": () => ({
      graphql: [documents.ListEvents, { filter: { runId }, first }],
      sdk: ({ events }) => events.list({ runId, pageSize }).page(),
      shows: ["_STATE", size],
    }),
    "List approvals": () => ({
      graphql: [documents.ListApprovals, { dagId: held.id, first }],
      sdk: ({ approvals }) => approvals.list({ dagId: held.id, pageSize }).page(),
      cli: ["approvals", "list", "--dag", held.id, ...limit],
      shows: ["ask_", size],
    }),
    "Cancel a run": async () => {
      const id = await started();
      return {
        graphql: [documents.CancelRun, { id }],
        sdk: ({ runs }) => runs.cancel(id),
        cli: ["runs", "cancel", id],
        shows: ["CANCELLED", 1],
      };
    },
    "Clear tasks": async () => {
      const id = await started();
      await client.runs.cancel(id);
      return {
        graphql: [documents.ClearRuns, { runs: { runId: id } }],
        sdk: ({ runs }) => runs.clear(id),
        cli: ["runs", "clear", id],
        shows: ["ask_", size],
      };
    },
    "Mark tasks": async () => {
      const id = await started();
      return {
        graphql: [documents.MarkRuns, { runs: { runId: id }, state: "SUCCESS" }],
        sdk: ({ runs }) => runs.mark(id, "SUCCESS"),
        cli: ["runs", "mark", id, "--state", "success"],
        shows: ["ask_", size],
      };
    },
    "Delete runs": async () => {
      const ids = await queued();
      await Promise.all(ids.map((id) => client.runs.cancel(id)));
      return {
        graphql: [documents.DeleteRuns, { ids }],
        sdk: ({ runs }) => runs.delete(ids),
        cli: ["runs", "delete", ...ids],
        shows: [String(size), 1],
      };
    },
    "List asset events": () => ({
      graphql: [documents.ListAssetEvents, { asset: tag, first }],
      sdk: ({ assets }) => assets.events({ asset: tag, pageSize }).page(),
      cli: ["assets", "events", tag, ...limit],
      shows: [tag, size],
    }),
    "Import variables": () => ({
      graphql: [documents.ImportVariables, { text: variables, overwrite: true }],
      sdk: (client) => client.variables.import(variables, { overwrite: true }),
      cli: ["variables", "import", variablesFile, "--overwrite"],
      shows: [tag, size],
    }),
    "List variables": () => ({
      graphql: [documents.ListVariables, { first }],
      sdk: (client) => client.variables.list({ pageSize }).page(),
      cli: ["variables", "list", ...limit],
      shows: ["secret", size],
    }),
    "Import connections": () => ({
      graphql: [documents.ImportConnections, { text: connections, overwrite: true }],
      sdk: (client) => client.connections.import(connections, { overwrite: true }),
      cli: ["connections", "import", connectionsFile, "--overwrite"],
      shows: [tag, size],
    }),
    "List connections": () => ({
      graphql: [documents.ListConnections, { first }],
      sdk: (client) => client.connections.list({ pageSize }).page(),
      cli: ["connections", "list", ...limit],
      shows: ["hasPassword", size],
    }),
    "List the audit log": () => ({
      graphql: [documents.ListAuditEntries, { first }],
      sdk: ({ audit }) => audit.list({ pageSize }).page(),
      cli: ["audit", "list", ...limit],
      shows: ["actor", size],
    }),
  };
}
