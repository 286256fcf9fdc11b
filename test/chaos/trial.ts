import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { python } from "../airflow/support/python.js";
import { type Cluster, createCluster, until } from "../support/cluster.js";
import type { Dialect } from "../support/databases.js";
import { type Postgres, startPostgres } from "../support/postgres.js";
import { seededRandom } from "../support/random.js";
import { startCallers } from "./callers.js";
import { readHistory } from "./evidence.js";
import { drawFault } from "./faults.js";
import { createDagsFolder, type DagsFolder, startOperator } from "./operator.js";
import { checkPromises } from "./promises.js";

const TRIGGER_EVERY_MS = 15;
/** The next fault waits for a backlog to shrink to this, so that faults strike work and not a queue. */
const MOST_OPEN_RUNS = 300;
const PATIENCE_MS = 120_000;

export interface Plan {
  dialect: Dialect;
  seed: number;
  runs: number;
  faults: number;
  /** After this no more faults begin. The runs under way still end, and are checked. */
  minutes: number;
  signal: AbortSignal;
  say(text: string): void;
}

function tally(names: string[]) {
  const counts = new Map<string, number>();
  for (const name of names.toSorted()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].map(([name, count]) => `${count} ${name}`).join(", ");
}

async function torment(
  { dialect, seed, runs, faults, minutes, signal, say }: Plan,
  cluster: Cluster,
  folder: DagsFolder,
  postgres?: Postgres,
) {
  const deadline = performance.now() + minutes * 60_000;
  await cluster.start(3, ["--concurrency", "6"]);
  const callers = await startCallers(cluster, seededRandom(`${seed} ${dialect} load`));
  const random = seededRandom(`${seed} ${dialect} faults`);
  const healing = new Map<string, Promise<unknown>>();
  const inflicted: string[] = [];
  const note = (error: unknown) => callers.errors.push(String(error));
  const operator = await startOperator(cluster, folder, seededRandom(`${seed} ${dialect} deploys`), note);
  const waitFor = (what: string, look: () => unknown) =>
    until(what, () => signal.throwIfAborted() ?? look(), PATIENCE_MS);
  try {
    for (let sent = 0; inflicted.length < faults && callers.errors.length === 0; ) {
      if (performance.now() > deadline) {
        note(`Only ${inflicted.length} faults fitted into ${minutes} minutes.`);
        break;
      }
      await waitFor("the backlog to shrink", () => callers.open.size <= MOST_OPEN_RUNS);
      const fault = drawFault(random, cluster, callers.links, postgres);
      await healing.get(fault.target);
      // A server cannot start without its database.
      if (fault.target === "database") await Promise.all(cluster.servers.map(({ name }) => healing.get(name)));
      else if (fault.kind === "SIGKILL") await healing.get("database");

      const share = Math.round((runs * (inflicted.length + 1)) / faults) - sent;
      const strikeAt = random.between(0, share);
      const triggers: Promise<void>[] = [];
      for (let index = 0; index <= share; index++) {
        if (index === strikeAt) healing.set(fault.target, fault.inflict().catch(note));
        if (index < share) triggers.push(callers.trigger(`order-${++sent}`));
        await sleep(TRIGGER_EVERY_MS);
      }
      await Promise.all(triggers);
      inflicted.push(fault.kind);
      say(
        `fault ${inflicted.length}: ${fault.kind} on ${fault.target}; ${callers.seen.told.size} of ${sent} runs ended`,
      );
    }
    await Promise.all(healing.values());
    await operator.stop();
    // Once the subscribers have seen this run end, they have seen all that the operator did.
    await callers.trigger("last");
    await waitFor("every run to end", () => callers.open.size === 0);
    const { told, subscribers } = callers.seen;
    const ends = (seen: string[]) =>
      seen.filter((line) => / RUN_STATE .* (SUCCESS|FAILED) /.test(line) && !operator.runIds.has(line.split(" ")[0]))
        .length;
    await waitFor("the subscribers", () => subscribers.every((seen) => ends(seen) >= told.size));
  } catch (error) {
    note(error);
    void operator.stop();
    await Promise.all(healing.values());
  }
  callers.stop();
  return { inflicted, operator, ...callers };
}

/** True if every promise held and nothing else went wrong. If not, the cluster's folder is kept. */
export async function runTrial(plan: Plan) {
  const postgres = plan.dialect === "postgresql" ? await startPostgres() : undefined;
  // The workers' `python3` is then the one that has Airflow.
  process.env.PATH = dirname(python) + delimiter + process.env.PATH;
  const folder = createDagsFolder();
  const cluster = await createCluster({ databaseUrl: postgres?.url, dags: folder.dags, workerLease: "5s" });
  try {
    const { inflicted, operator, seen, errors } = await torment(plan, cluster, folder, postgres);
    await cluster.halt();
    const history = await readHistory(cluster.storeOptions);
    const verdicts = checkPromises({
      ...history,
      ...seen,
      repairs: operator.repairs,
      sent: operator.messages,
      effects: cluster.lines("effects"),
    });
    const members = [...cluster.servers, ...cluster.workers];
    for (const { name, crashes } of members) if (crashes > 0) errors.push(`${name} exited by itself ${crashes} times`);
    for (const { runId, taskId, error, outcome } of history.attempts) {
      const meant =
        /The first attempt fails|The order was not paid/.test(error ?? "") ||
        (taskId === "render" && outcome === "CANCELLED");
      if (!["SUCCESS", "LOST"].includes(outcome) && !meant)
        errors.push(`${runId} ${taskId} was not lost but ${outcome}: ${error}`);
    }

    const lines = [
      `Faults: ${tally(inflicted)}`,
      `Changes: ${tally(operator.changes)}`,
      `Runs: ${tally(history.runs.map(({ state }) => state))}`,
      `Unsuccessful attempts: ${tally(history.attempts.map(({ outcome }) => outcome).filter((outcome) => outcome !== "SUCCESS"))}`,
      `Transitions: ${history.events.length}`,
      ...verdicts.flatMap(({ promise, broken }) => [
        `${promise}: ${broken.length === 0 ? "held" : `BROKEN ${broken.length} times`}`,
        ...broken.slice(0, 5).map((text) => `  ${text}`),
      ]),
      ...errors.slice(0, 10).map((text) => `ERROR ${text}`),
    ];
    for (const line of lines) plan.say(line);
    const passed = errors.length === 0 && verdicts.every(({ broken }) => broken.length === 0);
    for (const { name, output } of members) writeFileSync(join(cluster.folder, `${name}.log`), output);
    if (passed) await cluster.remove();
    else plan.say(`The processes' output and the tasks' records are in ${cluster.folder}`);
    return passed;
  } finally {
    await cluster.halt();
    await postgres?.stop();
    folder.remove();
  }
}
