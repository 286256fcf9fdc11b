import { type JsonText, LIMITS, type TaskError } from "../../../sdk/contract/index.js";

/** An error as the rows of tasks, attempts and alerts hold it. */
export function encodeError({ message, name, stack }: TaskError): JsonText {
  const cut = (text: string | undefined): string | undefined => text?.slice(0, LIMITS.errorSize);
  return JSON.stringify({ message: cut(message), name: cut(name), stack: cut(stack) });
}
