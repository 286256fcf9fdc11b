// Charges output, uncaught errors and exits to the code that caused them, which may be a task that has ended.
import { AsyncLocalStorage } from "node:async_hooks";
import { describeError } from "../../../sdk/worker/outcomes.js";
import { send, writeBlocking } from "./channel.js";

/** A task, or the top level of a DAG file. */
export interface Owner {
  name: string;
  /** Whether what it does belongs to an attempt that is running now. */
  isCurrent(): boolean;
  /** Takes its output, if other tasks share the process. */
  readonly print?: ((text: string) => void) | undefined;
}

export const owners = new AsyncLocalStorage<Owner>();

function strayOwner(): Owner | undefined {
  const owner = owners.getStore();
  return owner && !owner.isCurrent() ? owner : undefined;
}

export function writeOutput(data: string | Uint8Array, owner: Owner | undefined = owners.getStore()): void {
  const text = (): string => (typeof data === "string" ? data : Buffer.from(data).toString());
  if (owner && !owner.isCurrent()) send({ type: "stray", owner: owner.name, text: text(), fatal: false });
  else if (owner?.print) owner.print(text());
  else writeBlocking(1, data);
}

/** `failCurrent` returns false when no attempt is running. */
export function attributeEffects(failCurrent: (error: unknown) => boolean): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream._writev = undefined;
    // Straight to the descriptor, so that nothing waits in a buffer when the process is killed.
    stream._write = (chunk: string | Uint8Array, encoding, done) => {
      writeOutput(typeof chunk === "string" ? Buffer.from(chunk, encoding) : chunk);
      done();
    };
  }

  process.on("uncaughtException", (error) => {
    const owner = strayOwner();
    if (!owner && failCurrent(error)) return;
    const { stack, message } = describeError(error);
    send({ type: "stray", owner: owner?.name ?? "A task that had ended", text: `${stack ?? message}\n`, fatal: true });
  });

  const exit = process.exit.bind(process);
  process.exit = (code) => {
    if (strayOwner()) throw new Error(`process.exit(${code ?? ""}) was called after the task had ended.`);
    if (owners.getStore()?.print) throw new Error(`process.exit(${code ?? ""}) was called in a shared process.`);
    return exit(code);
  };
}
