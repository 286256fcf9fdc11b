import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { DagwireError, type Json } from "../../../../sdk/contract/index.js";
import { DISCARD, type Notice, type RowSink, type SqlValue } from "./session.js";
import { isInteger, scalarOf } from "./values.js";

/** A line of JSON from the other process. Each request ends with `done` or `error`. */
export type BridgeReply =
  | { columns: string[] }
  | { row: Json[] }
  | { notice: Notice }
  | { done: number | null }
  | { error: string; code?: string };

/** A letter for the type, then the value in base64. Java has no JSON parser of its own. */
function encodeField(value: SqlValue): string {
  const field = (type: string, data: string | Uint8Array): string => type + Buffer.from(data).toString("base64");
  const scalar = scalarOf(value);
  if (scalar === null) return "n";
  if (scalar instanceof Uint8Array) return field("x", scalar);
  if (scalar instanceof Date) return field("t", scalar.toISOString());
  if (isInteger(scalar)) return field("i", String(scalar));
  return field(typeof scalar === "number" ? "f" : typeof scalar === "boolean" ? "b" : "s", String(scalar));
}

/** A process that holds a database session for us. It ends when its input does. */
export class Bridge {
  onNotice: ((notice: Notice) => void) | undefined;
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly ended: Promise<void>;
  private pending: { sink: RowSink; resolve(changed?: number): void; reject(error: Error): void } | undefined;
  private failure: Error | undefined;
  private complaints = "";

  constructor(program: string, args: string[], options: { detached?: boolean } = {}) {
    this.child = spawn(program, args, options);
    this.ended = new Promise((resolve) => this.child.once("close", () => resolve()));
    // A write to a process that has ended is reported by its `close`.
    this.child.stdin.on("error", () => {});
    this.child.stderr.setEncoding("utf8").on("data", (text) => {
      this.complaints = (this.complaints + text).slice(-2_000);
    });
    this.child.on("error", ({ message }) => {
      this.fail(new DagwireError("NOT_FOUND", `Cannot start ${program}: ${message}. Is it installed on the worker?`));
    });
    this.child.on("close", (code, signal) => {
      this.fail(new Error(`${program} ended (${code ?? signal}). ${this.complaints}`.trim()));
    });
    createInterface({ input: this.child.stdout }).on("line", (line) => this.receive(line));
  }

  request(command: string, fields: SqlValue[] = [], sink = DISCARD): Promise<number | undefined> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      this.pending = { sink, resolve, reject };
      this.notify([command, ...fields.map(encodeField)].join(" "));
    });
  }

  /** Sends a line that has no reply. */
  notify(line: string): void {
    this.child.stdin.write(`${line}\n`);
  }

  keepProcessAlive(keep: boolean): void {
    const { stdin, stdout, stderr } = this.child;
    for (const handle of [this.child, stdin as Socket, stdout as Socket, stderr as Socket]) {
      if (keep) handle.ref();
      else handle.unref();
    }
  }

  kill(): Promise<void> {
    this.child.kill("SIGKILL");
    return this.ended;
  }

  /** Leaves the process to close its session and end by itself. */
  dismiss(): void {
    this.fail(new Error("The session was closed."));
    this.child.stdin.end();
    this.keepProcessAlive(false);
  }

  private receive(line: string): void {
    let reply: BridgeReply;
    try {
      reply = JSON.parse(line);
    } catch {
      // The JVM prints its own warnings here.
      this.complaints = line.slice(0, 2_000);
      return;
    }
    if ("row" in reply) this.pending?.sink.row(reply.row);
    else if ("columns" in reply) this.pending?.sink.columns(reply.columns);
    else if ("notice" in reply) this.onNotice?.(reply.notice);
    else if ("error" in reply) this.pending?.reject(Object.assign(new Error(reply.error), { code: reply.code }));
    else this.pending?.resolve(reply.done ?? undefined);
  }

  private fail(error: Error): void {
    this.failure ??= error;
    this.pending?.reject(this.failure);
  }
}
