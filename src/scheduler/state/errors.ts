import { type JsonText, LIMITS, type TaskError } from "../../../sdk/contract/index.js";

/** An error as the rows of tasks, attempts and alerts hold it. */
export function encodeError({ message, name, stack, code, fields }: TaskError): JsonText {
  const cut = (text: string | undefined): string | undefined => text?.slice(0, LIMITS.errorSize);
  // Masks may have made the fields a little longer than the worker allowed them.
  const fits = fields && JSON.stringify(fields).length <= LIMITS.errorSize;
  const texts = { message: cut(message), name: cut(name), stack: cut(stack), code: code?.slice(0, LIMITS.keyLength) };
  return JSON.stringify({ ...texts, fields: fits ? fields : undefined });
}
