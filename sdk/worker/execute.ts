// The one place where an attempt is executed, whether in a service, in a task process or under `runDag`.

import type { Clock } from "../contract/clock.js";
import { assemble, type Handover, messageOf, type Outcome } from "../contract/index.js";
import type { Alert, TaskContext } from "../task/context.js";
import type { Dag } from "../task/dag.js";
import { isOperator } from "../task/operator.js";
import type { OperatorCall, OperatorRuntime } from "../task/operator-runtime.js";
import { checkOutput, paramsOf, parseValue } from "../task/parsing.js";
import { signalOf } from "../task/signals.js";
import { AttemptAssets } from "./assets.js";
import { AttemptContext, Lifetime } from "./context.js";
import type { AttemptChannel, Execution, Job, StopReason } from "./executor.js";
import { failure, finalFailure, outcomeOfError, outcomeOfValue } from "./outcomes.js";

/** How long to wait for an aborted task that has not yet looked at its signal. */
const UNHEEDED_GRACE_MS = 250;

export interface AttemptHost {
  /** Absent when this process does not host the job's DAG. */
  dag: Dag | undefined;
  /** The absolute path of the DAG's file. */
  file?: string;
  dagsFolder?: string;
  operators: OperatorRuntime | undefined;
  clock: Clock;
  makeScratchFolder?: OperatorCall["makeScratchFolder"];
}

export function inputsOf({ inputs: shapes, values, items }: Handover): Record<string, unknown> {
  const inputs: Record<string, unknown> = {};
  const valueOfTask = (taskId: string): unknown =>
    values && Object.hasOwn(values, taskId) ? JSON.parse(values[taskId] as string) : undefined;
  for (const name in shapes) inputs[name] = assemble(shapes[name] as NonNullable<typeof shapes>[string], valueOfTask);
  for (const name in items) inputs[name] = JSON.parse(items[name] as string);
  return inputs;
}

export function alertOf({ run, task }: Job): Alert | undefined {
  if (!task.alert) return undefined;
  const { dagId, runId } = run;
  const { mapIndex, attempt, alert } = task;
  return { event: alert.on, dagId, runId, taskId: task.taskId || undefined, mapIndex, attempt, error: alert.error };
}

/** Starts the attempt at once, and calls `onOutcome` exactly once, after its clean-ups. */
export class AttemptExecution implements Execution {
  private readonly lifetime = new Lifetime();
  private ending = false;
  private reported = false;
  private cancelTimers: (() => void)[] | undefined;

  constructor(
    private readonly job: Job,
    private readonly channel: AttemptChannel,
    private readonly host: AttemptHost,
    private readonly onOutcome: (outcome: Outcome) => void,
  ) {
    this.run().then(
      (outcome) => this.end(outcome),
      (error) => this.end(outcomeOfError(error)),
    );
  }

  abort({ name, message, graceMs }: StopReason): void {
    if (this.reported || this.lifetime.stoppedBy) return;
    const { clock } = this.host;
    const stopped = failure(message);
    const patienceMs = this.lifetime.listens ? graceMs * 0.75 : Math.min(graceMs / 2, UNHEEDED_GRACE_MS);
    this.cancelTimers = [
      clock.after(patienceMs, () => this.end(stopped)),
      clock.after(graceMs, () => this.report(stopped)),
    ];
    this.lifetime.stop(new DOMException(message, name));
  }

  private async run(): Promise<Outcome> {
    const { job, channel } = this;
    const { task } = job;
    const { dag, file, dagsFolder, operators, makeScratchFolder } = this.host;
    if (task.parse) return parseValue(task, dag);
    let params: unknown;
    try {
      const pending = paramsOf(job.run, dag);
      params = pending instanceof Promise ? await pending : pending;
    } catch (error) {
      if (!task.alert) return finalFailure(error);
      // The alert about bad params must still go out.
      params = JSON.parse(job.run.params);
    }

    const code = dag?.code.tasks.get(task.taskId);
    const body = task.alert ? (task.taskId ? code : dag?.code)?.alerts[task.alert.index] : code?.run;
    const inputs = inputsOf(task);
    const alert = alertOf(job);
    const assets = new AttemptAssets(job, dag);
    if (job.run.assetEvents && (!task.operator || task.operator.kind === "custom")) await assets.load(channel);
    const context: TaskContext = new AttemptContext(job, params, channel, this.lifetime, assets);
    if (code?.label && !alert) channel.describe({ label: String(code.label(inputs)) });
    const outcomeOf = (value: unknown): Outcome | Promise<Outcome> => {
      const outcome = assets.addTo(outcomeOfValue(task, value));
      return code?.parseOutput && !alert ? checkOutput(outcome, code.parseOutput) : outcome;
    };

    if (!task.operator) {
      if (typeof body !== "function") return failure(`This worker's code has no function for "${task.taskId}".`);
      return outcomeOf(await body((alert ?? inputs) as Alert & typeof inputs, context));
    }
    if (!operators) return failure(`The operator ${task.operator.kind} needs a \`dagwire worker\` to execute it.`);
    let handedOver: Outcome | undefined;
    const value = await operators.execute({
      spec: task.operator,
      dag,
      code: isOperator(body) ? body.code : undefined,
      file,
      dagsFolder,
      inputs,
      alert,
      cleanUp: task.cleanUp,
      context,
      run: job.run,
      server: job.server,
      request: (request) => channel.request(request),
      write: (text) => channel.write(text),
      reportRendered: (rendered) => channel.describe({ rendered }),
      makeScratchFolder,
      triggerRun: (request) => {
        handedOver = { status: "trigger", ...request };
      },
    });
    return handedOver ?? outcomeOf(value);
  }

  private async end(reached: Outcome): Promise<void> {
    if (this.ending) return;
    this.ending = true;
    let outcome = reached;
    const { cleanups } = this.lifetime;
    for (let cleanup = cleanups.pop(); cleanup; cleanup = cleanups.pop()) {
      try {
        await cleanup();
      } catch (error) {
        if (signalOf(error) === "fail" && outcome.status === "success") outcome = outcomeOfError(error);
        else this.channel.write(`WARN A clean-up failed: ${messageOf(error)}\n`);
      }
    }
    this.report(outcome);
  }

  private report(outcome: Outcome): void {
    if (this.reported) return;
    this.reported = true;
    for (const cancel of this.cancelTimers ?? []) cancel();
    this.onOutcome(outcome);
  }
}
