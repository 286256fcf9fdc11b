import { resolve } from "node:path";
import type { Command } from "commander";
import type { Client } from "../../../sdk/client/index.js";
import { DagwireError } from "../../../sdk/contract/errors.js";
import type { Dag } from "../../../sdk/task/dag.js";
import type { TrialReport } from "../../debugging/try-task.js";
import { Exact, exactJson } from "../../operators/python/exact-json.js";
import { type ServerFlags, withClient, withServerFlags } from "../connect.js";
import { checkJson, type ParamsFlags, pairs, parseJson, readParams, wholeNumber, withParamsFlags } from "../inputs.js";
import { type MaskedOutput, maskOutput } from "../masked-output.js";
import { EXIT, fields, type OutputFlags, print, sections } from "../output.js";
import { chooseDag, exitOnceWritten, loadDag, requireFile } from "./run.js";

interface TrialFlags extends ServerFlags, ParamsFlags, OutputFlags {
  dag?: string;
  run?: string;
  logicalDate?: string;
  mapIndex?: number;
  input?: Record<string, string>;
  variable?: Record<string, string>;
  inspect?: number | true;
}

const INSPECTOR_PORT = 9229;

async function attempt(
  file: string,
  taskId: string,
  flags: TrialFlags,
  renderOnly: boolean,
  output: MaskedOutput,
): Promise<TrialReport> {
  if (flags.run && flags.logicalDate) {
    throw new DagwireError("INVALID_INPUT", "--run brings its own dates, so leave out --logical-date.");
  }
  const [inputs, isPython] = [flags.input ?? {}, file.endsWith(".py")];
  for (const [name, text] of Object.entries(inputs)) (isPython ? checkJson : parseJson)(text, `--input ${name}`);
  const params = await readParams(flags);
  if (flags.inspect)
    (await import("node:inspector")).open(flags.inspect === true ? INSPECTOR_PORT : flags.inspect, "127.0.0.1", true);
  const [{ tryTask }, { runToTry }, { servePythonDebugger }] = await Promise.all([
    import("../../debugging/try-task.js"),
    import("../../debugging/real-run.js"),
    import("../../debugging/python-debugger.js"),
  ]);
  if (!renderOnly) await servePythonDebugger();
  requireFile(file);
  const variables = flags.variable ?? {};
  const python = isPython
    ? await (await import("../../debugging/python-file.js")).openPythonFile(file, { renderOnly, variables })
    : undefined;
  const interrupted = new AbortController();

  const start = async (real?: { client: Client; runId: string }): Promise<TrialReport> => {
    const run = await real?.client.runs.get(real.runId);
    const fits = ({ id, manifest }: Dag): boolean =>
      run ? id === run.dagId : manifest.tasks.some((task) => task.id === taskId);
    const dag = python ? chooseDag(python.dags, file, flags.dag, fits) : (await loadDag(file, flags.dag, fits)).dag;
    if (run?.assetEventsMasked)
      process.stderr.write("The run's asset updates hold a secret, and have *** in its place.\n");
    const subject = await runToTry(dag, { params, logicalDate: flags.logicalDate, real });
    process.once("SIGINT", () => interrupted.abort());
    return tryTask({
      ...subject,
      file: resolve(file),
      python,
      taskId,
      mapIndex: flags.mapIndex,
      inputs,
      variables,
      renderOnly,
      signal: interrupted.signal,
      write: (text) => process.stdout.write(text),
      onSecret: output.add,
    });
  };
  const runId = flags.run;
  const trial = runId === undefined ? start() : withClient(flags, (client) => start({ client, runId }));
  return trial.finally(() => python?.close());
}

type Shown = Omit<TrialReport, "value" | "xcoms"> & { value: unknown; xcoms: Record<string, unknown> };

/** A value that holds no secret is shown as the task wrote it. */
function masked({ value, xcoms, ...rest }: TrialReport, { hide }: MaskedOutput): Shown {
  const show = (text: string): unknown => {
    const parsed = JSON.parse(text);
    const hidden = hide(parsed);
    return hide(text) === text && JSON.stringify(hidden) === JSON.stringify(parsed) ? new Exact(text) : hidden;
  };
  const shown = Object.entries(xcoms).map(([key, text]) => [hide(key), show(text)]);
  return { ...hide(rest), value: value && show(value), xcoms: Object.fromEntries(shown) };
}

function describe({ state, value, error, wouldTrigger, rendered = {}, xcoms }: Shown, renderOnly: boolean): string {
  const json = (item: unknown): string | undefined => JSON.stringify(item, null, 2);
  if (renderOnly && state !== "FAILED") {
    const parts = Object.entries(rendered).filter(([, item]) => !/^(\{\}|\[\])$/.test(json(item) ?? "{}"));
    return sections(...parts.map(([name, item]) => `# ${name}\n${typeof item === "string" ? item : json(item)}`));
  }
  const XComs = Object.entries(xcoms).map(([key, item]) => `${key} = ${exactJson(item)}`);
  const summary = {
    State: state,
    Value: value === undefined ? undefined : exactJson(value),
    "Would trigger": JSON.stringify(wouldTrigger),
    XComs,
  };
  return sections(fields(summary), error?.stack ?? error?.message ?? "");
}

function addCommand(tasks: Command, name: "test" | "render", description: string): Command {
  const renderOnly = name === "render";
  return withServerFlags(withParamsFlags(tasks.command(`${name} <file> <task>`)))
    .description(description)
    .option("--dag <dag>", "which DAG, if several in the file have the task")
    .option("--run <run>", "take the params, dates and inputs of this run from the server")
    .option("--logical-date <date>", "the date that the task is for")
    .option("--map-index <index>", "which instance of a mapped task (default: the first)", wholeNumber)
    .option("--input <name=json>", "the value of one of the task's inputs; may be repeated", pairs)
    .option("--variable <key=value>", "a variable for the task; may be repeated", pairs)
    .option("--json", "print JSON for scripts")
    .action(async (file: string, taskId: string, flags: TrialFlags) => {
      const output = await maskOutput(flags.json);
      try {
        const shown = masked(await attempt(file, taskId, flags, renderOnly, output).finally(output.release), output);
        if (shown.state === "FAILED") process.exitCode = EXIT.failure;
        print(flags.json ? exactJson(shown, 2) : describe(shown, renderOnly));
      } finally {
        exitOnceWritten();
      }
    });
}

export function trialCommands(tasks: Command): void {
  addCommand(tasks, "test", "run one task here, with local connections, and store nothing").option(
    "--inspect [port]",
    `wait for Node's debugger on this port (default: ${INSPECTOR_PORT})`,
    wholeNumber,
  );
  addCommand(tasks, "render", "print an operator's arguments after rendering, and run nothing");
}
