// Tasks that take time, from an idle worker with default settings, beside the same work with no orchestrator.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { type Postgres, runSql } from "../test/support/postgres.js";
import { timed } from "./support/figures.js";
import { type Scorecard, score } from "./support/scorecard.js";
import { range } from "./support/sizes.js";
import { bounded, count, countOf, onStage, runToEnd, type Stage, sample, scaled, until } from "./support/trial.js";
import { family, megabytes } from "./support/usage.js";
import { AT_ONCE, BURST_MS, COMMAND, CROWD, QUERY, STEP_MS, STREAM } from "./workloads/work/jobs.js";

const JOBS = fileURLToPath(new URL("workloads/work", import.meta.url));
const ROUNDS = scaled(3);
const TARGET = 1.25;

const exitOf = (program: string, ...args: string[]) => once(spawn(program, args, { stdio: "ignore" }), "exit");
const sideBySide = (work: () => Promise<unknown>) => Promise.all(range(AT_ONCE).map(work));
const streamOf = (call: () => Promise<unknown>) => () => sideBySide(() => sample(STREAM / AT_ONCE, call));
const bareNode = (times: number, ms: number) =>
  exitOf(process.execPath, "-e", `(function wait(left) { if (left) setTimeout(wait, ${ms}, left - 1); })(${times})`);

async function besideBare(card: Scorecard, postgres: Postgres): Promise<void> {
  const service = createServer((_, response) => setTimeout(() => response.end("ok"), STEP_MS)).listen(0, "127.0.0.1");
  await once(service, "listening");
  const url = `http://127.0.0.1:${(service.address() as AddressInfo).port}`;
  const steps = `${STREAM} of ${STEP_MS} ms`;
  const jobs: [name: string, dagId: string, bare: () => Promise<unknown>][] = [
    [
      `A burst of ${AT_ONCE} functions that wait, and a join`,
      "burst",
      () => sideBySide(() => bareNode(1, BURST_MS)).then(() => sleep(BURST_MS)),
    ],
    [`Functions, ${steps}`, "stream", () => sideBySide(() => bareNode(STREAM / AT_ONCE, STEP_MS))],
    [`bash, ${steps}`, "bash", streamOf(() => exitOf("bash", "-c", COMMAND))],
    [`http, ${steps}`, "http", streamOf(async () => (await fetch(url)).text())],
    [`sql, ${steps}`, "sql", streamOf(() => runSql(postgres.url, QUERY))],
  ];
  const timeOn = async ({ client }: Stage, dagId: string): Promise<number> => {
    await client.connections.set("service", { type: "http", host: url });
    await client.connections.set("database", { uri: postgres.url });
    return timed(() => runToEnd(client, dagId, 1));
  };
  try {
    for (const [name, dagId, bare] of jobs) {
      const baseline = await sample(ROUNDS, () => timed(bare));
      const ours = await sample(ROUNDS, () => onStage({ dags: JOBS }, (stage) => timeOn(stage, dagId)));
      card.add(name, ours, "ms");
      card.addRatio(`${name}, against no orchestrator`, ours, baseline, TARGET);
    }
  } finally {
    service.close().closeAllConnections();
  }
}

function fullPool(card: Scorecard): Promise<void> {
  return onStage({ dags: JOBS }, async ({ client }) => {
    const quick = () => sample(ROUNDS + 1, () => timed(() => runToEnd(client, "quick", 1)));
    const small = (await quick()).slice(1);
    await runToEnd(client, "burst", 1);
    card.addRatio("Quick tasks once the pool is at its full size, against before", await quick(), small, TARGET);
  });
}

function crowd(card: Scorecard): Promise<void> {
  return onStage({ dags: JOBS }, async ({ client, server }) => {
    const run = await client.runs.trigger("crowd");
    await until(
      "all are running",
      async () => (await countOf(client, "taskInstances", { states: ["RUNNING"] })) === CROWD,
    );
    card.add(
      `${count(CROWD)} shared tasks, all running: the worker's memory (PSS)`,
      megabytes(...family(server.pid).slice(1)),
      "MB",
      300,
    );
    await client.runs.wait(run, bounded());
  });
}

async function firstTask(card: Scorecard): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "dagwire-bench-"));
  const write = (edit: number): void =>
    writeFileSync(
      join(folder, "first.ts"),
      `import { dag } from "dagwire";
      export default dag("first", { description: "${edit}" }, (d) => d.task("t", { run: () => ${edit} }));`,
    );
  const rounds = await sample(ROUNDS, () => {
    write(0);
    return onStage({ dags: folder }, async ({ client }) => {
      const timeOf = async (edit: number): Promise<number> => {
        await until("the code is live", async () => (await client.dags.get("first"))?.description === String(edit));
        return timed(() => runToEnd(client, "first", edit));
      };
      const start = await timeOf(0);
      write(1);
      return { start, edit: await timeOf(1) };
    });
  }).finally(() => rmSync(folder, { recursive: true }));
  card.add(
    "The first run after a start",
    rounds.map(({ start }) => start),
    "ms",
    100,
  );
  card.add(
    "The first run after an edit",
    rounds.map(({ edit }) => edit),
    "ms",
    100,
  );
}

export function work(postgres: Postgres): Promise<void> {
  return score("Real work on `dagwire start`, on SQLite", async (card) => {
    for (const measure of [firstTask, besideBare, fullPool, crowd]) await measure(card, postgres);
  });
}
