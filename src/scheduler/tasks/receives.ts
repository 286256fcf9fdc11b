import { DagwireError, type Json, LIMITS, type StoredValue, type TaskRole } from "../../../sdk/contract/index.js";
import { keyParam, shorten } from "../catalog/key-params.js";
import { getOrAdd } from "../pass/maps.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import type { Deferral } from "../types.js";
import { objectOf } from "../values/compose.js";
import type { XComs } from "../values/xcoms.js";
import type { Transitions } from "./transitions.js";
import type { WaitInputs } from "./wait-inputs.js";

export type Receive = Extract<TaskRole, { kind: "receive" }>;

/** The message that a task has had, which it gets again after a clear. */
interface Kept {
  name: string;
  key: string;
  payload: StoredValue;
}

/** A number and its digits are the same key, since webhooks give ids either way. */
export function messageKey(value: unknown, what: string): string {
  const key = typeof value === "number" && Number.isFinite(value) ? String(value) : value;
  if (typeof key === "string" && key !== "" && key.length <= LIMITS.keyLength) return key;
  const problem = `must be a number, or a text of 1 to ${LIMITS.keyLength} characters`;
  throw new DagwireError(
    "INVALID_INPUT",
    `${what} ${problem}, but is ${JSON.stringify(value)?.slice(0, 100) ?? "missing"}.`,
    { path: ["key"] },
  );
}

export function describeAwaited({ names, key }: { names: string[]; key: string }): string {
  return `the message ${names.join(" or ")} with the key ${JSON.stringify(key)}`;
}

/** Where messages and waits meet. */
export function addressOf(dagKey: number, name: string, key: string): string {
  return `${dagKey}/${shorten(JSON.stringify([name, key]), 200)}`;
}

/** It reads no JSON, so that a spoilt row can still be cancelled. */
const waitIdOf = (instance: TaskInstance | undefined): string | undefined =>
  /^\{"kind":"message","id":"(\w+)"/.exec(instance?.deferral ?? "")?.[1];

/** The tasks that wait for a message. Each has a row at every address that it listens on. */
export class Receives {
  /** The addresses at which a message and a wait may have met. Those of one key stay together, so that a wait sees them all. */
  readonly stirred = new Map<string, Set<string>>();
  /** Where each wait of a mapped task was last seen among its instances. */
  readonly #places = new WeakMap<ActiveRun, Map<string | undefined, number>>();

  constructor(private readonly parts: { pass: Pass; xcoms: XComs; transitions: Transitions; waitInputs: WaitInputs }) {}

  arm(instance: TaskInstance, role: Receive): void {
    const { waitInputs } = this.parts;
    const known = instance.deferredFor;
    const listen = (key: Json | undefined): void =>
      this.#listen(instance, role, messageKey(key, "The key of the message that it waits for"));
    const { keyParam: param } = role;
    if (known?.kind === "message") {
      // A new version may wait for other messages.
      if (known.names.join() !== Object.keys(role.messages).join()) this.#listen(instance, role, known.key);
    } else if (param !== undefined && instance.message === null)
      waitInputs.use(instance, () => listen(JSON.parse(keyParam(instance.run.row, param))));
    // A kept message ends the task, which is not done from within the transition that began it.
    else
      waitInputs.read(instance, "key", (key) =>
        listen(param === undefined ? key : JSON.parse(keyParam(instance.run.row, param))),
      );
  }

  /** The instance no longer waits for what it did. */
  left(instance: TaskInstance): void {
    const id = instance.deferral && waitIdOf(instance);
    if (!id) return;
    this.#places.get(instance.run)?.delete(id);
    this.parts.pass.work.remove("messageWait", { id });
  }

  /** The instance that a stored wait stands for, if it still waits. */
  waiter(run: ActiveRun, { id, taskId }: { id: string; taskId: string }): TaskInstance | undefined {
    const instances = run.machine?.task(taskId)?.instances ?? [];
    const placed = (): TaskInstance | undefined => {
      const instance = instances[this.#places.get(run)?.get(id) ?? 0];
      return waitIdOf(instance) === id ? instance : undefined;
    };
    if (!placed()) {
      const places = getOrAdd(this.#places, run, () => new Map());
      for (const [place, instance] of instances.entries()) places.set(waitIdOf(instance), place);
    }
    return placed();
  }

  stir(dagKey: number, name: string, key: string): void {
    getOrAdd(this.stirred, `${dagKey}/${key}`, () => new Set<string>()).add(addressOf(dagKey, name, key));
  }

  deliver(instance: TaskInstance, message: Kept): void {
    const { xcoms, transitions } = this.parts;
    const payload = xcoms.keep(instance.runId, message.payload);
    instance.message = JSON.stringify({ ...message, payload });
    transitions.succeed(instance, {
      value: objectOf([
        ["name", JSON.stringify(message.name)],
        ["payload", payload],
      ]),
      length: 2,
    });
  }

  #listen(instance: TaskInstance, role: Receive, key: string): void {
    const { pass } = this.parts;
    const { runId, taskId, run } = instance;
    const kept: Kept | null = JSON.parse(instance.message ?? "null");
    if (kept?.key === key && Object.hasOwn(role.messages, kept.name)) {
      this.deliver(instance, kept);
      return;
    }
    const earlier = instance.deferredFor;
    this.left(instance);
    const id = earlier?.kind === "message" ? earlier.id : pass.newId();
    const names = Object.keys(role.messages);
    instance.message = null;
    instance.deferral = JSON.stringify({ kind: "message", id, key, names } satisfies Deferral);
    if (instance.mapIndex > 0) this.#places.get(run)?.set(id, instance.mapIndex);
    pass.work.put("taskInstance", instance);
    for (const name of names) {
      pass.work.insert("messageWait", { id, address: addressOf(run.row.dagKey, name, key), runId, taskId });
      this.stir(run.row.dagKey, name, key);
    }
  }
}
