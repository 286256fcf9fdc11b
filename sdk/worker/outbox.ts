import type { Clock } from "../contract/clock.js";
import {
  type AssignmentId,
  DagwireError,
  type Json,
  type ServerMessage,
  type TaskRequest,
  type WorkerMessage,
  type WorkerMessageOf,
} from "../contract/index.js";

const MIB = 1024 * 1024;
/** A frame is closed once its payloads reach this size. */
const FRAME_SIZE = 4 * MIB;
/** With this much log unacknowledged, tasks that can wait are made to. */
const CONGESTED_SIZE = 16 * MIB;
/** With this much, the output of tasks that cannot wait is thinned. */
const FULL_SIZE = 128 * MIB;
const RETRY_MS = 500;

interface OpenRequest {
  message: WorkerMessageOf<"request">;
  resolve(value: Json): void;
  reject(error: Error): void;
}

function payloadSize(message: WorkerMessage): number {
  if (message.type === "log") return message.text.length + (message.outputs?.length ?? 0);
  if (message.type === "request") {
    const { request } = message;
    return "value" in request ? request.value.length : "text" in request ? request.text.length : 0;
  }
  if (message.type !== "finished") return 0;
  return ("value" in message.outcome && message.outcome.value?.length) || 0;
}

/** Sends each turn's messages as one frame, and keeps what the server must get until it says that it has. */
export class Outbox {
  readonly results = new Map<AssignmentId, WorkerMessageOf<"finished">>();
  /** The assignments whose result waits for its value to be uploaded. */
  readonly uploading = new Set<AssignmentId>();
  private readonly logs = new Map<AssignmentId, WorkerMessageOf<"log">[]>();
  private readonly requests = new Map<number, OpenRequest>();
  private lastRequestId = 0;
  private logSize = 0;
  private congested = false;
  private transmit: ((messages: WorkerMessage[]) => void) | undefined;
  private frame: WorkerMessage[] = [];
  private frameSize = 0;
  private flushDue = false;

  constructor(
    private readonly clock: Clock,
    private readonly onCongestion: (congested: boolean) => void,
  ) {}

  get delivered(): boolean {
    return this.results.size + this.uploading.size === 0 && this.logs.size === 0;
  }

  get logsFull(): boolean {
    return this.logSize >= FULL_SIZE;
  }

  /** The result, the log chunk and the request that have waited longest. */
  oldest(): unknown[] {
    const [[result], [chunks], [request]] = [this.results.values(), this.logs.values(), this.requests.values()];
    return [result, chunks?.[0], request];
  }

  /** Starts a connection with `greeting`, followed by all that is still owed. */
  open(transmit: (messages: WorkerMessage[]) => void, greeting: WorkerMessage[]): void {
    this.close();
    this.transmit = transmit;
    for (const message of greeting) this.send(message);
    for (const chunks of this.logs.values()) for (const chunk of chunks) this.send(chunk);
    for (const { message } of this.requests.values()) this.send(message);
    for (const result of this.results.values()) this.send(result);
  }

  close(): void {
    this.transmit = undefined;
    this.frame = [];
    this.frameSize = 0;
  }

  /** Without a connection the message is dropped. */
  send(message: WorkerMessage): void {
    if (!this.transmit) return;
    this.frame.push(message);
    this.frameSize += payloadSize(message);
    if (this.frameSize >= FRAME_SIZE) this.flush();
    if (this.flushDue) return;
    this.flushDue = true;
    this.clock.after(0, () => {
      this.flushDue = false;
      this.flush();
    });
  }

  flush(): void {
    const { frame } = this;
    if (frame.length === 0) return;
    this.frame = [];
    this.frameSize = 0;
    this.transmit?.(frame);
  }

  sendResult(result: WorkerMessageOf<"finished">): void {
    this.results.set(result.assignmentId, result);
    this.send(result);
  }

  sendResultSoon(assignmentId: AssignmentId, result: Promise<WorkerMessageOf<"finished">>): void {
    this.uploading.add(assignmentId);
    void result.then((ready) => {
      this.uploading.delete(assignmentId);
      this.sendResult(ready);
    });
  }

  sendLog(chunk: WorkerMessageOf<"log">): void {
    const chunks = this.logs.get(chunk.assignmentId);
    if (chunks) chunks.push(chunk);
    else this.logs.set(chunk.assignmentId, [chunk]);
    this.resizeLogs(payloadSize(chunk));
    this.send(chunk);
  }

  logStored(assignmentId: AssignmentId, seq: number): void {
    const chunks = this.logs.get(assignmentId) ?? [];
    while (chunks[0] && chunks[0].seq <= seq) this.resizeLogs(-payloadSize(chunks.shift() as WorkerMessage));
    if (chunks.length === 0) this.logs.delete(assignmentId);
  }

  request(assignmentId: AssignmentId, request: TaskRequest): Promise<Json> {
    const message = { type: "request", id: ++this.lastRequestId, assignmentId, request } as const;
    return new Promise((resolve, reject) => {
      this.requests.set(message.id, { message, resolve, reject });
      this.send(message);
    });
  }

  replied({ id, value, error }: Extract<ServerMessage, { type: "reply" }>): void {
    const request = this.requests.get(id);
    // A server that is losing its lead says so. The request goes out again, to it or to its successor.
    if (request && error?.code === "UNAVAILABLE") {
      this.clock.after(RETRY_MS, () => this.requests.has(id) && this.send(request.message));
      return;
    }
    this.requests.delete(id);
    if (error) request?.reject(new DagwireError(error.code, error.message));
    else request?.resolve(value ?? null);
  }

  private resizeLogs(change: number): void {
    this.logSize += change;
    const congested = this.logSize >= (this.congested ? CONGESTED_SIZE / 2 : CONGESTED_SIZE);
    if (congested === this.congested) return;
    this.congested = congested;
    this.onCongestion(congested);
  }
}
