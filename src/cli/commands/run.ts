import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { DagwireError } from "../../../sdk/contract/errors.js";
import type { Dag } from "../../../sdk/task/dag.js";
import type { RunReport } from "../../testing/index.js";
import { type ParamsFlags, pairs, parseJson, readParams, withParamsFlags } from "../inputs.js";
import { maskOutput } from "../masked-output.js";
import {
  brief,
  exitCodeOf,
  fields,
  type OutputFlags,
  print,
  printLog,
  report,
  sections,
  table,
  taskName,
} from "../output.js";

interface RunFlags extends ParamsFlags, OutputFlags {
  dag?: string;
  logicalDate?: string;
  variable?: Record<string, string>;
  mock?: Record<string, string>;
  scheduled?: boolean;
  realTime?: boolean;
  sendAlerts?: boolean;
}

export function chooseDag(dags: Dag[], file: string, id: string | undefined, fits?: (dag: Dag) => boolean): Dag {
  const candidates = dags.filter((dag) => id === undefined || dag.id === id);
  const [chosen, another] = candidates.length > 1 && fits ? candidates.filter(fits) : candidates;
  if (chosen && !another) return chosen;
  const ids = dags.map((dag) => dag.id).join(", ");
  throw new DagwireError(
    "DAG_NOT_FOUND",
    ids ? `Choose a DAG of ${file} with --dag: ${ids}.` : `${file} exports no DAG.`,
  );
}

/** With its pauses skipped, a sensor would flood the service that it checks. */
function hasSensor({ manifest, children }: Dag): boolean {
  return manifest.tasks.some(({ role }) => role?.kind === "sensor") || children.some(hasSensor);
}

function mocksOf({ mock = {} }: RunFlags): Record<string, () => unknown> {
  return Object.fromEntries(
    Object.entries(mock).map(([taskId, text]) => {
      const value = parseJson(text, `--mock ${taskId}`);
      return [taskId, () => value];
    }),
  );
}

export function requireFile(file: string): void {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new DagwireError("INVALID_INPUT", `${file} is not a file. Name a DAG's file, such as dags/hello.ts.`);
}

/** Loads a file in this process, and gives the chosen DAG beside all of its DAGs. Without an id, `fits` chooses among several. */
export async function loadDag(
  file: string,
  id: string | undefined,
  fits?: (dag: Dag) => boolean,
): Promise<{ dag: Dag; dags: Dag[] }> {
  requireFile(file);
  const { importDags } = await import("../../runner/index.js");
  const dags = await importDags(resolve(file));
  return { dag: chooseDag(dags, file, id, fits), dags };
}

/** A task may have left a timer or a connection open. */
export function exitOnceWritten(): void {
  setImmediate(() => process.stderr.write("", () => process.stdout.write("", () => process.exit())));
}

async function runFile(file: string, flags: RunFlags, onSecret: (secret: string) => void): Promise<RunReport> {
  const mock = mocksOf(flags);
  const params = await readParams(flags);
  const [{ dag, dags }, { runDag }] = await Promise.all([loadDag(file, flags.dag), import("../../testing/index.js")]);
  return runDag(dag, {
    params,
    mock,
    logicalDate: flags.logicalDate,
    scheduled: flags.scheduled,
    variables: flags.variable,
    file: resolve(file),
    dags: dags.filter((other) => other !== dag),
    realTime: flags.realTime ?? hasSensor(dag),
    sendAlerts: flags.sendAlerts,
    onSecret,
    onLog(log) {
      for (const line of log.text.trimEnd().split("\n")) printLog(`${taskName(log)} | ${line}\n`);
    },
    onEvent(event) {
      if (event.type !== "TASK_STATE" || event.state === "SCHEDULED" || event.state === "QUEUED") return;
      print(`${taskName(event)} ${event.state}`);
    },
  });
}

function describe({ tasks, state, result, error, alerts }: RunReport): string {
  const rows = Object.entries(tasks).map(([id, task]) => ({ id, ...task }));
  return `\n${sections(
    table(rows, {
      task: (task) => task.id,
      state: (task) => task.state,
      attempts: (task) => task.attempts || "",
      error: (task) => brief(task.error?.message),
    }),
    fields({
      State: state,
      Result: result === null ? "" : JSON.stringify(result),
      Error: error,
      Alerts: alerts.map(({ event, taskId, handler }) => `${event} of ${taskId ?? "the run"} to ${handler}`),
    }),
  )}`;
}

async function run(file: string, flags: RunFlags): Promise<void> {
  // The tasks run in this process, and what they print must not get into the JSON.
  const output = await maskOutput(flags.json);
  try {
    const outcome = await runFile(file, flags, output.add).finally(output.release);
    process.exitCode = exitCodeOf(outcome.state);
    const shown = output.hide(outcome);
    report(flags, shown, () => describe(shown));
  } finally {
    exitOnceWritten();
  }
}

export function register(program: Command): void {
  withParamsFlags(program.command("run <file>"))
    .description("run one DAG to its end, with no server")
    .option("--dag <dag>", "which DAG, if the file exports several")
    .option("--logical-date <date>", "the date that the run is for")
    .option("--scheduled", "give the run the interval that its schedule would")
    .option("--variable <key=value>", "a variable for the tasks; may be repeated", pairs)
    .option("--mock <task=json>", "a value in place of running that task or approval; may be repeated", pairs)
    .option("--real-time", "sit out retry delays and waits (the default for a DAG with a sensor)")
    .option("--no-real-time", "skip them, and a sensor's pauses too")
    .option("--send-alerts", "run alerts' handlers, which are otherwise only listed")
    .option("--json", "print JSON for scripts")
    .action(run);
}
