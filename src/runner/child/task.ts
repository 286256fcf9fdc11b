// A process that runs tasks, one at a time.

import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { steadyClock } from "../../../sdk/contract/clock.js";
import { DagwireError, type Json, type Outcome } from "../../../sdk/contract/index.js";
import type { Dag } from "../../../sdk/task/dag.js";
import { AttemptExecution, type AttemptHost } from "../../../sdk/worker/execute.js";
import type { AttemptChannel, Job } from "../../../sdk/worker/executor.js";
import { withSubDags } from "../../../sdk/worker/hosted.js";
import { attemptClosed, failure, outcomeOfError } from "../../../sdk/worker/outcomes.js";
import { hasMissedDriver } from "../../operators/drivers.js";
import { operatorRuntime } from "../../operators/index.js";
import { keptProcesses } from "../../operators/python/kept.js";
import { describeLoadError, exportedDags } from "../loading/dag-file.js";
import { Linker } from "../loading/linker.js";
import type { DagSource, FromChild, ToChild } from "../messages.js";
import { SCRATCH_VARIABLE } from "../supervision/scratch.js";
import { attributeEffects, type Owner, owners, writeOutput } from "./attribution.js";
import { listen, send } from "./channel.js";
import { keepEnvironment, restoreProcessState, watchProcessState } from "./process-state.js";
import { StoredModules } from "./stored-modules.js";
// Every DAG file needs it, and a spare process has time to load it before its first task.
import "../../../sdk/index.js";

/** How long operators get to stop remote work after an uncaught error. */
const CRASH_GRACE_MS = 4_000;
/** Our own pipes and immediates, and other processes, which the worker looks for itself. */
const NOT_WORK = ["PipeWrap", "Immediate", "ProcessWrap"];

const scratchPrefix = process.env[SCRATCH_VARIABLE] as string;
delete process.env[SCRATCH_VARIABLE];

const modules = new StoredModules();
const linker = new Linker(modules);
/** By digest. */
const loaded = new Map<string, { source: DagSource; dags: Map<string, Dag> }>();
const requests = new Map<number, { resolve(value: Json): void; reject(error: Error): void }>();
let lastRequestId = 0;
let current: ChildAttempt | undefined;

async function load(source: DagSource): Promise<void> {
  const { digest, index } = source;
  const owner: Owner = { name: `The top level of ${index.file}`, isCurrent: () => current?.digest === digest };
  const exports = await owners.run(owner, () => linker.import(modules.add(source)));
  loaded.set(digest, { source, dags: withSubDags(exportedDags(exports)) });
  keepEnvironment();
}

function makeScratchFolder(): string {
  const folder = mkdtempSync(scratchPrefix);
  send({ type: "scratch", folder });
  return folder;
}

function hostOf(digest: string | undefined, dagId: string): Omit<AttemptHost, "clock"> {
  const code = digest === undefined ? undefined : loaded.get(digest);
  if (!code) return { dag: undefined, operators: operatorRuntime };
  const { index, folder, liveFolder } = code.source;
  const copy = { folder, file: join(folder, index.file), origin: index.origin.folder };
  return {
    dag: code.dags.get(dagId),
    file: join(liveFolder, index.file),
    dagsFolder: liveFolder,
    operators: { ...operatorRuntime, execute: (call) => operatorRuntime.execute({ ...call, copy }) },
  };
}

/** Whether a timer, a socket, a file operation or the like would keep this process alive. */
function hasPendingWork(): boolean {
  return process.getActiveResourcesInfo().some((kind) => !NOT_WORK.includes(kind));
}

class ChildAttempt implements Owner, AttemptChannel {
  execution: AttemptExecution | undefined;
  private startedAt = performance.now();
  private uncaught: Outcome | undefined;

  constructor(
    private readonly job: Job,
    readonly digest: string | undefined,
  ) {}

  get name(): string {
    const { run, task } = this.job;
    return `Attempt ${task.attempt} of ${run.dagId}.${task.taskId} in run ${run.runId}, which had ended,`;
  }

  isCurrent(): boolean {
    return current === this;
  }

  start(): void {
    const { job, digest } = this;
    const host = { ...hostOf(digest, job.run.dagId), clock: steadyClock, makeScratchFolder };
    this.startedAt = performance.now();
    // The immediate lets a promise that the task left rejected be noticed first.
    const end = (outcome: Outcome): unknown => setImmediate(() => this.end(outcome));
    this.execution = owners.run(this, () => new AttemptExecution(job, this, host, end));
  }

  crash(outcome: Outcome): void {
    this.uncaught ??= outcome;
    if (!this.execution) this.end(outcome);
    this.execution?.abort({
      name: "AbortError",
      message: "The task threw an uncaught error.",
      graceMs: CRASH_GRACE_MS,
    });
  }

  write(text: string): void {
    writeOutput(text, this);
  }

  mask(secret: string): void {
    this.tell({ type: "mask", secret });
  }

  describe: AttemptChannel["describe"] = (details) => this.tell({ type: "describe", details });

  progress: AttemptChannel["progress"] = (progress) => this.tell({ type: "progress", progress });

  emit: AttemptChannel["emit"] = (value) => this.tell({ type: "emit", value });

  request: AttemptChannel["request"] = (request) =>
    new Promise((resolve, reject) => {
      if (!this.isCurrent()) throw attemptClosed();
      requests.set(++lastRequestId, { resolve, reject });
      send({ type: "request", id: lastRequestId, request });
    });

  private tell(message: FromChild): void {
    if (this.isCurrent()) send(message);
  }

  private end(reported: Outcome): void {
    if (!this.isCurrent()) return;
    current = undefined;
    const outcome = this.uncaught ?? reported;
    // What a failed task left going, such as the rest of a `Promise.all`, must not overlap its retry.
    const unfinished = this.uncaught !== undefined || (outcome.status === "failed" && hasPendingWork());
    const dirty = unfinished || hasMissedDriver();
    const ms = performance.now() - this.startedAt;
    send({ type: "done", outcome, ms, dirty, kept: keptProcesses(), ...restoreProcessState() });
  }
}

async function run({ job, digest, source }: Extract<ToChild, { type: "run" }>): Promise<void> {
  const attempt = new ChildAttempt(job, digest);
  current = attempt;
  if (source) {
    try {
      await load(source);
    } catch (error) {
      attempt.crash(failure(`${source.index.file} failed to load in the task's process: ${describeLoadError(error)}`));
    }
    if (!attempt.isCurrent()) return;
    send({ type: "loaded" });
  }
  attempt.start();
}

watchProcessState();
attributeEffects((error) => {
  const running = current !== undefined;
  current?.crash(outcomeOfError(error));
  return running;
});
listen((message) => {
  if (message.type === "run") void run(message);
  else if (message.type === "load") {
    load(message.source).then(
      () => send({ type: "ready" }),
      () => process.exit(1),
    );
  } else if (message.type === "abort") {
    send({ type: "stopping" });
    current?.execution?.abort(message.reason);
  } else if (message.type === "reply") {
    const { id, value = null, error } = message;
    if (error) requests.get(id)?.reject(new DagwireError(error.code, error.message));
    else requests.get(id)?.resolve(value);
    requests.delete(id);
  }
});
