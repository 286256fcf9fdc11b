import { format } from "node:util";
import { Temporal } from "temporal-polyfill";
import * as v from "valibot";
import {
  type Connection,
  DagwireError,
  type EarlierRun,
  encodeJson,
  Id,
  type Json,
  LIMITS,
  Name,
  parseWith,
  type RunType,
  wholeNumber,
} from "../contract/index.js";
import type { AssetEventInfo, TaskContext, TaskLog } from "../task/context.js";
import type { AttemptAssets } from "./assets.js";
import type { AttemptChannel, Job } from "./executor.js";

const RETURN_KEY = "return_value";

/** A task's process is not told of Vault, so it cannot say which of these its worker has. */
const whereToAdd = (kind: string): string =>
  `Add it with \`dagwire ${kind}\`, or under ${kind}/ in the worker's Vault or DAGWIRE_SECRETS_DIR if it has one`;

// A message that the server cannot parse ends the worker's connection, so arguments are checked here.
const Amount = v.optional(v.pipe(v.number("must be a number"), v.finite("must be finite")));
const ProgressArgument = v.object({ done: Amount, total: Amount, message: v.optional(v.string("must be a string")) });
const MapIndex = v.optional(wholeNumber(-1));
const VariableValue = v.pipe(v.string("must be a string"), v.maxLength(LIMITS.paramsSize, "is too large"));

function decode<Value>(text: Json): Value | undefined {
  return typeof text === "string" ? JSON.parse(text) : undefined;
}

/** What an attempt's context shares with the code that runs and stops the attempt. */
export class Lifetime {
  readonly cleanups: (() => unknown)[] = [];
  stoppedBy: Error | undefined;
  private controller: AbortController | undefined;

  /** Whether the task has looked at its signal, and so may be expected to react to it. */
  get listens(): boolean {
    return this.controller !== undefined;
  }

  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.stoppedBy) this.controller.abort(this.stoppedBy);
    return this.controller.signal;
  }

  stop(reason: Error): void {
    this.stoppedBy = reason;
    this.controller?.abort(reason);
  }
}

/** Members are made when they are read, so a task pays only for what it uses. All of them survive destructuring. */
export class AttemptContext implements TaskContext {
  readonly dagId: string;
  readonly runId: string;
  readonly runType: RunType;
  readonly taskId: string;
  readonly mapIndex: number;
  readonly attempt: number;
  readonly params: unknown;
  readonly #job: Job;
  readonly #channel: AttemptChannel;
  readonly #lifetime: Lifetime;
  readonly #assets: AttemptAssets;
  #log: TaskLog | undefined;
  #emitted = 0;

  constructor(job: Job, params: unknown, channel: AttemptChannel, lifetime: Lifetime, assets: AttemptAssets) {
    this.dagId = job.run.dagId;
    this.runId = job.run.runId;
    this.runType = job.run.type;
    this.taskId = job.task.taskId;
    this.mapIndex = job.task.mapIndex;
    this.attempt = job.task.attempt;
    this.params = params;
    this.#job = job;
    this.#channel = channel;
    this.#lifetime = lifetime;
    this.#assets = assets;
  }

  #zoned(epochMs: number): Temporal.ZonedDateTime {
    return Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO(this.#job.run.timezone);
  }

  get logicalDate(): Temporal.ZonedDateTime {
    return this.#zoned(this.#job.run.logicalDate);
  }

  get interval(): TaskContext["interval"] {
    return { start: this.#zoned(this.#job.run.intervalStart), end: this.#zoned(this.#job.run.intervalEnd) };
  }

  get assetEvents(): AssetEventInfo[] {
    return JSON.parse(this.#job.run.assetEvents ?? "[]");
  }

  get assetUpdates(): TaskContext["assetUpdates"] {
    return this.#assets.updates((epochMs) => this.#zoned(epochMs));
  }

  get outlet(): TaskContext["outlet"] {
    return (asset, extra) => this.#assets.attach(asset, extra);
  }

  get signal(): AbortSignal {
    return this.#lifetime.signal;
  }

  get log(): TaskLog {
    const writer =
      (prefix: string) =>
      (...parts: unknown[]): void =>
        this.#channel.write(`${prefix}${format(...parts)}\n`);
    this.#log ??= Object.assign(writer(""), {
      debug: writer("DEBUG "),
      info: writer(""),
      warn: writer("WARN "),
      error: writer("ERROR "),
    });
    return this.#log;
  }

  get xcom(): TaskContext["xcom"] {
    return {
      push: async (key, value) => {
        await this.#channel.request({
          op: "xcomPush",
          key: parseWith(Name, key, "The XCom's key"),
          value: encodeJson(value, `The XCom "${key}"`, LIMITS.xcomSize),
        });
      },
      pull: async (task, key = RETURN_KEY, options = {}) =>
        decode(
          await this.#channel.request({
            op: "xcomPull",
            taskId: parseWith(Id, typeof task === "string" ? task : task.id, "The task's id"),
            key: parseWith(Name, key, "The XCom's key"),
            mapIndex: parseWith(MapIndex, options.mapIndex, "The map index"),
          }),
        ),
    };
  }

  get checkpoint(): TaskContext["checkpoint"] {
    return {
      get: async () => decode(await this.#channel.request({ op: "checkpointGet" })),
      set: async (value) => {
        const text = encodeJson(value, "The checkpoint", LIMITS.xcomSize);
        await this.#channel.request({ op: "checkpointSet", value: text });
      },
    };
  }

  get previousSuccess(): TaskContext["previousSuccess"] {
    return async () => {
      const run = (await this.#channel.request({ op: "previousSuccess" })) as EarlierRun | null;
      if (!run) return undefined;
      const [startedAt, endedAt] = [run.startedAt, run.endedAt].map((at) =>
        at === null ? undefined : this.#zoned(at),
      );
      const interval = { start: this.#zoned(run.intervalStart), end: this.#zoned(run.intervalEnd) };
      return { runId: run.runId, logicalDate: this.#zoned(run.logicalDate), interval, startedAt, endedAt };
    };
  }

  get connection(): TaskContext["connection"] {
    return async (id) => {
      const found = await this.#channel.request({ op: "connection", id: parseWith(Name, id, "The connection's id") });
      if (found) return found as unknown as Connection;
      const advice = `${whereToAdd("connections")}, or set a DAGWIRE_CONN_ variable on the worker`;
      throw new DagwireError("NOT_FOUND", `There is no connection "${id}". ${advice}.`);
    };
  }

  get variable(): TaskContext["variable"] {
    return async (key, options) => {
      const found = await this.#channel.request({ op: "variableGet", key: parseWith(Name, key, "The variable's key") });
      const value = (found as { value: string } | null)?.value ?? options?.default;
      if (value !== undefined) return value;
      const advice = `${whereToAdd("variables")}, or give a default`;
      throw new DagwireError("NOT_FOUND", `There is no variable "${key}". ${advice}.`);
    };
  }

  get setVariable(): TaskContext["setVariable"] {
    return async (key, value, options) => {
      await this.#channel.request({
        op: "variableSet",
        key: parseWith(Name, key, "The variable's key"),
        value: parseWith(VariableValue, value, `The value of the variable "${key}"`),
        secret: options?.secret === undefined ? undefined : Boolean(options.secret),
      });
    };
  }

  get deleteVariable(): TaskContext["deleteVariable"] {
    return async (key) => {
      await this.#channel.request({ op: "variableDelete", key: parseWith(Name, key, "The variable's key") });
    };
  }

  get progress(): TaskContext["progress"] {
    return (progress) => this.#channel.progress(parseWith(ProgressArgument, progress, "The progress"));
  }

  get emit(): TaskContext["emit"] {
    return (value) => {
      const text = encodeJson(value, "The emitted value", LIMITS.outputSize);
      this.#emitted += text.length + 8;
      if (this.#emitted > LIMITS.outputsSize) {
        throw new DagwireError("LIMIT_EXCEEDED", `An attempt may emit at most ${LIMITS.outputsSize} characters.`);
      }
      this.#channel.emit(text);
    };
  }

  get mask(): TaskContext["mask"] {
    return (secret) => {
      // An unset environment variable is a likely argument.
      if (secret) this.#channel.mask(String(secret));
    };
  }

  get onEnd(): TaskContext["onEnd"] {
    return (cleanup) => {
      this.#lifetime.cleanups.push(cleanup);
    };
  }
}
