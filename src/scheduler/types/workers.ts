import type { AssignmentId, ServerMessage, WorkerMessage } from "../../../sdk/contract/index.js";
import type { Caller } from "./caller.js";

export interface WorkerView {
  id: string;
  name: string;
  state: "ACTIVE" | "DRAINING" | "DISCONNECTED";
  queues: string[];
  concurrency: number;
  busy: number;
  dagIds: string[];
  operators: string[];
  connectedAt: number;
  lastSeenAt: number;
}

/** A worker's connection, as the scheduler sees it. */
export interface WorkerLink extends Caller {
  /** The DAGs that its token may host and run; null for all. */
  dagIds: ReadonlySet<string> | null;
  send(messages: ServerMessage[]): void;
  close(): void;
}

export interface WorkerPort {
  /**
   * Takes a frame's validated messages. The scheduler answers the requests about runs. Logs,
   * connections and variables are the caller's to serve, and are ignored here.
   */
  receive(messages: WorkerMessage[]): void;
  /** The DAG of an assignment that this worker holds for an open attempt or an alert; otherwise undefined. */
  dagOf(assignmentId: AssignmentId): string | undefined;
  closed(): void;
}
