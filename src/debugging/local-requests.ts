import { isSensitiveName } from "../../sdk/contract/connection-formats.js";
import {
  type AttemptTimes,
  DagwireError,
  type Json,
  type JsonText,
  type TaskRequest,
  type TriggeringEvent,
} from "../../sdk/contract/index.js";
import type { Job } from "../../sdk/worker/executor.js";
import { answerFromEnvironment, secretsRevealed } from "../../sdk/worker/secrets.js";
import type { ReadXCom } from "./inputs.js";

export interface Surroundings {
  variables: Record<string, string>;
  read: ReadXCom | undefined;
  /** Absent for a run that is made up. */
  readUpdates?(): Promise<TriggeringEvent[]>;
  onSecret(secret: string): void;
}

/** Stands in for the server. What the task stores lasts only as long as this process. */
export class LocalRequests {
  readonly xcoms = new Map<string, JsonText>();
  wouldTrigger: { dagId: string; params: Json } | undefined;
  readonly #variables: Map<string, string | undefined>;
  readonly #secrets = new Set<string>();
  readonly #startedAt = Date.now();
  #checkpoint: string | null = null;

  constructor(
    private readonly job: Job,
    private readonly surroundings: Surroundings,
  ) {
    this.#variables = new Map(Object.entries(surroundings.variables));
  }

  mask(secret: string): void {
    this.#secrets.add(secret);
    this.surroundings.onSecret(secret);
  }

  async request(request: TaskRequest): Promise<Json> {
    const reply = (await this.#answer(request)) ?? null;
    for (const secret of secretsRevealed(request, reply)) this.mask(secret);
    return reply;
  }

  async #answer(request: TaskRequest): Promise<Json | undefined> {
    switch (request.op) {
      case "connection":
        return answerFromEnvironment(process.env, request);
      case "variableGet": {
        if (!this.#variables.has(request.key)) return answerFromEnvironment(process.env, request);
        const value = this.#variables.get(request.key);
        return value === undefined ? null : { value, secret: isSensitiveName(request.key) };
      }
      case "variableSet":
      case "variableDelete":
        return void this.#variables.set(request.key, "value" in request ? request.value : undefined);
      case "xcomPush":
        return void this.xcoms.set(request.key, request.value);
      case "xcomPull": {
        const { taskId, key, mapIndex } = request;
        const own = taskId === this.job.task.taskId;
        return own ? this.xcoms.get(key) : this.surroundings.read?.(taskId, key, mapIndex);
      }
      case "checkpointSet":
        this.#checkpoint = request.value;
        return null;
      case "checkpointGet":
        return this.#checkpoint;
      case "holdsSecret":
        return [...this.#secrets].some((secret) => request.text.includes(secret));
      case "runTrigger":
        this.wouldTrigger = { dagId: request.dagId, params: JSON.parse(request.params) };
        return { existed: false };
      case "previousSuccess":
        return null;
      case "triggeringEvents":
        return (await this.surroundings.readUpdates?.()) ?? [];
      case "times": {
        const span = { startedAt: this.#startedAt, endedAt: null };
        return { run: { ...span, runAfter: this.#startedAt }, task: span, reschedules: 0 } satisfies AttemptTimes;
      }
      default:
        throw new DagwireError("UNAVAILABLE", `A task that is tried by itself has no server to ask for ${request.op}.`);
    }
  }
}
