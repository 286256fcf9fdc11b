// Every feature through each interface, small and large, ranked by its distance from what the work should cost.
import { ok, strictEqual } from "node:assert";
import { fileURLToPath } from "node:url";
import { runDag } from "dagwire/testing";
import type { Postgres } from "../test/support/postgres.js";
import { type Call, prepareCalls } from "./breadth/calls.js";
import { prepareLaterCalls } from "./breadth/later-calls.js";
import { CONNECTIONS, PARAMS, POOL, SMALL_AND_LARGE, VARIABLES, type Workload } from "./breadth/workload.js";
import { figure, median, printTable, timed, withSpread } from "./support/figures.js";
import { bounded, commandLine, defaultDatabase, onStage, runToEnd, type Stage, sample } from "./support/trial.js";
import { workloads } from "./workloads/breadth/all.js";

// What work should cost, in milliseconds, on top of launching the command line where that is the interface.
const COST = { call: 2, item: 0.025, hop: 1, task: 0.25 };
const ROUNDS = 3;

interface Row {
  name: string;
  expectedMs: number;
  /** By interface. */
  times: Record<string, number[]>;
}

/** The command line is a new process each time, so it needs no warming, and its launch is slow enough to do once. */
async function rounds(way: string, take: () => Promise<number>): Promise<number[]> {
  return way === "CLI" ? [await take()] : (await sample(1 + ROUNDS, take)).slice(1);
}

const FORMS = { HTTP: "graphql", WebSocket: "graphql", SDK: "sdk", CLI: "cli" } as const;
type Way = keyof typeof FORMS;

/** Each gives its answer as JSON. */
const CALLERS: Record<Way, (stage: Stage, call: Required<Call>) => Promise<string>> = {
  async HTTP({ server }, { graphql: [query, variables] }) {
    const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
    const body = JSON.stringify({ query, variables });
    return (await fetch(`${server.url}/graphql`, { method: "POST", headers, body, ...bounded() })).text();
  },
  WebSocket: async ({ client }, { graphql }) => JSON.stringify(await client.request(...graphql)),
  SDK: async ({ client }, { sdk }) => JSON.stringify(await sdk(client)),
  CLI: async ({ server }, { cli }) => (await commandLine(server, ...cli)).replaceAll('": ', '":'),
};

async function timeCalls(stage: Stage, features: typeof prepareCalls): Promise<Row[]> {
  const rows: Row[] = [];
  for (const size of SMALL_AND_LARGE) {
    for (const [feature, prepare] of Object.entries(await features(stage, size))) {
      const forms = await prepare();
      const expectedMs = COST.call + size * COST.item + (forms.starts?.tasks ?? 0) * COST.task;
      const row: Row = { name: `${feature}, ${size}`, expectedMs, times: {} };
      for (const way of (Object.keys(FORMS) as Way[]).filter((way) => forms[FORMS[way]])) {
        row.times[way] = await rounds(way, async () => {
          const call = await prepare();
          const [text, times] = call.shows;
          let answer = "";
          const ms = await timed(async () => {
            answer = await CALLERS[way](stage, call as Required<Call>);
            await call.starts?.check(answer);
          });
          const shown = answer.split(text).length > times && !/"(errors|userErrors)":\[(?!\])/.test(answer);
          ok(shown, `${row.name} through ${way} gave ${answer.slice(0, 500)}`);
          return ms;
        });
      }
      rows.push(row);
    }
  }
  return rows;
}

const RUNNERS: Record<string, (stage: Stage, workload: Workload) => Promise<unknown>> = {
  SDK: ({ client }, { dag, result }) => runToEnd(client, dag.id, result, PARAMS),
  async CLI({ server }, { dag, result }) {
    const answer = await commandLine(server, "runs", "trigger", dag.id, "--params", JSON.stringify(PARAMS), "--wait");
    strictEqual(JSON.parse(answer).result, result);
  },
  async runDag(_, { dag, result }) {
    const options = {
      params: PARAMS,
      pools: { [POOL.name]: POOL.slots },
      variables: VARIABLES,
      connections: CONNECTIONS,
    };
    strictEqual((await runDag(dag, options)).result, result, `runDag gave ${dag.id} a wrong result.`);
  },
};

async function timeRuns(stage: Stage): Promise<Row[]> {
  await stage.client.pools.set(POOL.name, { slots: POOL.slots });
  await stage.client.variables.import(JSON.stringify(VARIABLES));
  await stage.client.connections.import(JSON.stringify(CONNECTIONS));
  const rows: Row[] = [];
  for (const workload of workloads) {
    const { dag, hops, tasks } = workload;
    const row: Row = { name: dag.id, expectedMs: COST.call + hops * COST.hop + tasks * COST.task, times: {} };
    // runDag has a store of its own, so once is enough.
    for (const [way, run] of Object.entries(RUNNERS).filter(([way]) => way !== "runDag" || !stage.databaseUrl)) {
      row.times[way] = await rounds(way, () => timed(() => run(stage, workload)));
    }
    rows.push(row);
  }
  return rows;
}

/** One launch varies too much to rank by, so the command line counts only where it is the only way. */
function printRanking(title: string, rows: Row[], launchMs: number): void {
  const ways = [...new Set(rows.flatMap(({ times }) => Object.keys(times)))].filter((way) => way !== "CLI");
  const distance = ({ times, expectedMs }: Row): number => {
    const ratios = ways.flatMap((way) => (times[way] ? median(times[way]) / expectedMs : []));
    return ratios.length > 0 ? Math.max(...ratios) : median(times.CLI ?? []) / (launchMs + expectedMs);
  };
  const cells = (row: Row): string[] => {
    const [cli] = row.times.CLI ?? [];
    const timings = ways.map((way) => (row.times[way] ? withSpread(row.times[way]) : ""));
    const launched = cli === undefined ? [] : [figure(cli), `${figure(cli / (launchMs + row.expectedMs))}×`];
    return [row.name, figure(row.expectedMs), ...timings, `${figure(distance(row))}×`, ...launched];
  };
  const header = [
    "Feature and size",
    "Should cost",
    ...ways,
    "Distance",
    "CLI",
    `Distance, given ${figure(launchMs)} to launch`,
  ];
  printTable(`${title}: ms, worst first`, header, rows.toSorted((a, b) => distance(b) - distance(a)).map(cells));
}

export async function breadth(server: Postgres): Promise<void> {
  const dags = fileURLToPath(new URL("workloads/breadth", import.meta.url));
  for (const [database, postgres] of defaultDatabase(server)) {
    await onStage({ postgres, dags }, async (stage) => {
      const launchMs = median(await sample(5, () => timed(() => commandLine(stage.server, "tokens", "whoami"))));
      printRanking(`Runs on ${database}, isolated`, await timeRuns(stage), launchMs);
      const calls = [...(await timeCalls(stage, prepareCalls)), ...(await timeCalls(stage, prepareLaterCalls))];
      printRanking(`Calls on ${database}`, calls, launchMs);
    });
  }
}
