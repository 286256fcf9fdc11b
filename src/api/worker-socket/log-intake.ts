import { type AssignmentId, parseAssignmentId, type WorkerMessageOf } from "../../../sdk/contract/index.js";
import type { WorkerPort } from "../../scheduler/types.js";
import { isOutage } from "../../store/outage.js";
import type { Services } from "../context.js";
import { inScope, type Scope } from "../feed/events.js";
import type { LogEntry } from "../logs/index.js";
import type { Peer } from "../transport/peer.js";

/** The socket is not read while this much log waits. Workers slow their tasks down well before. */
const MAX_PENDING = 32 * 1024 * 1024;
const RETRY_MS = 500;

type LogMessage = WorkerMessageOf<"log">;

export interface LogIntakeOptions {
  peer: Peer;
  port: WorkerPort;
  scope: Scope;
  services: Services;
  onStored(chunks: [AssignmentId, number][]): void;
  onFailure(error: unknown): void;
}

function sizeOf(messages: LogMessage[]): number {
  return messages.reduce((size, { text, outputs = "" }) => size + text.length + outputs.length + 200, 0);
}

/** Stores one connection's log chunks in order. It outlasts a database outage, so the worker keeps its lease. */
export class LogIntake {
  readonly #options: LogIntakeOptions;
  #pending = 0;
  /** The frames that wait for the next try, during an outage. */
  #backlog: LogMessage[][] = [];

  constructor(options: LogIntakeOptions) {
    this.#options = options;
  }

  take(messages: LogMessage[]): void {
    this.#pending += sizeOf(messages);
    if (this.#pending > MAX_PENDING) this.#options.peer.socket.pause();
    if (this.#backlog.length > 0) this.#backlog.push(messages);
    else void this.#store(messages);
  }

  async #store(messages: LogMessage[]): Promise<void> {
    const { peer, services, onStored, onFailure } = this.#options;
    try {
      await services.logs.append(messages.flatMap((message) => this.#toEntry(message) ?? []));
      onStored([...new Map(messages.map(({ assignmentId, seq }) => [assignmentId, seq]))]);
    } catch (error) {
      if (isOutage(error)) {
        if (this.#backlog.push(messages) === 1) setTimeout(() => this.#retry(), RETRY_MS).unref();
        return;
      }
      onFailure(error);
    }
    this.#pending -= sizeOf(messages);
    if (this.#pending <= MAX_PENDING) peer.socket.resume();
  }

  #retry(): void {
    // A worker sends what is unacknowledged again on its next connection.
    if (this.#options.peer.isOpen) void this.#store(this.#backlog.splice(0).flat());
  }

  /** Alerts and connection tests have no log to write to. */
  #toEntry({ assignmentId, attempt, seq, text, outputs, at }: LogMessage): LogEntry | undefined {
    const parts = parseAssignmentId(assignmentId);
    if (!parts) return undefined;
    const chunk = { ...parts, attempt, seq, text, outputs, at };
    return this.#options.port.dagOf(assignmentId) ? { chunk } : { chunk, allowed: () => this.#seesRun(parts.runId) };
  }

  /** The tail of a log can arrive after its attempt has closed: on a cancel, or after a restart. */
  async #seesRun(id: string): Promise<boolean> {
    const { services, scope } = this.#options;
    const run = await services.store.queries.feed.runStatus(id);
    return run !== null && inScope(scope, run.dagId);
  }
}
