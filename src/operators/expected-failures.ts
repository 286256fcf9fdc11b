import type { OperatorCall } from "../../sdk/task/operator-runtime.js";

/** What a mistake in our own code throws. */
const BUGS = [TypeError, RangeError, ReferenceError, SyntaxError];

const thrownByUsers = new WeakSet<Error>();

/** Rethrows an error that came out of the DAG's own code. */
export function asUsersOwn(error: unknown): never {
  if (error instanceof Error) thrownByUsers.add(error);
  throw error;
}

function watched(callback: (...args: unknown[]) => unknown) {
  return (...args: unknown[]): unknown => {
    try {
      const result = callback(...args);
      return result instanceof Promise ? result.catch(asUsersOwn) : result;
    } catch (error) {
      return asUsersOwn(error);
    }
  };
}

/** An operator's callbacks, changed so that their errors are known for the user's. */
export function watchedCode(code: OperatorCall["code"]): OperatorCall["code"] {
  if (!code) return code;
  const entries = Object.entries(code as Record<string, Parameters<typeof watched>[0]>);
  return Object.fromEntries(entries.map(([name, each]) => [name, typeof each === "function" ? watched(each) : each]));
}

/** Rethrows an operator's error, without its stack if that would show only our code and the message says it all. */
export function withoutOurStack(error: unknown): never {
  const isExpected = error instanceof Error && !thrownByUsers.has(error) && !BUGS.some((bug) => error instanceof bug);
  if (isExpected && error.message && error.cause === undefined) Reflect.set(error, "stack", undefined);
  throw error;
}
