import {
  DagwireError,
  encodeJson,
  type Json,
  type JsonObject,
  LIMITS,
  type StoredValue,
} from "../../../sdk/contract/index.js";
import { compileSchema } from "../catalog/json-schema.js";
import type { Parser, Verdict } from "../dispatch/parser.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import { encodeError } from "../state/errors.js";
import type { Caller, Deferral } from "../types.js";
import { objectOf } from "../values/compose.js";
import type { XComs } from "../values/xcoms.js";
import type { Transitions } from "./transitions.js";

type Unparsed = Extract<Deferral, { kind: "answer" }>;

interface Parts {
  pass: Pass;
  parser: Parser;
  xcoms: XComs;
  transitions: Transitions;
}

function invalidAnswer(problem: string, path: string[]): DagwireError {
  return new DagwireError("INVALID_INPUT", `Invalid answer: ${problem.replace(/\.$/, "")}.`, {
    path: ["answer", ...path],
  });
}

function checkAnswer(text: string, schema: JsonObject | undefined): string {
  const answer: Json = JSON.parse(text);
  const fault = schema && compileSchema(schema, "The answer's schema")(answer);
  if (fault) throw invalidAnswer(fault.message, fault.path);
  return JSON.stringify(answer);
}

/** People's answers to the tasks that wait for one. */
export class Approvals {
  /** The callers who wait to hear what a worker makes of their answer. */
  readonly #listeners = new WeakMap<TaskInstance, (refusal?: DagwireError) => void>();

  constructor(private readonly parts: Parts) {}

  /** If a connected worker is to parse the answer, `verdict` settles when it has. */
  answer(instance: TaskInstance, given: Json, caller: Caller): { verdict?: Promise<DagwireError | undefined> } {
    const { pass, parser, xcoms } = this.parts;
    const { role, id, body } = instance.node.spec;
    const deferral = instance.deferredFor;
    if (role?.kind !== "approval") throw new DagwireError("INVALID_INPUT", `Task "${id}" is not an approval.`);
    if (instance.state !== "DEFERRED" || (body && deferral?.kind !== "question")) {
      throw new DagwireError("CONFLICT", `Task "${id}" is not waiting for an answer: its state is ${instance.state}.`);
    }
    if (deferral?.kind === "answer")
      throw new DagwireError("CONFLICT", `Task "${id}" has an answer that a worker has yet to check.`);
    const text = encodeJson(given, "The answer", LIMITS.paramsSize, "INVALID_INPUT");
    const { actor: by, subject } = caller;
    const note = { kind: "answer", by, subject, at: pass.now } as const;
    if (!role.answerParsedByWorker) {
      this.#accept(
        instance,
        note,
        checkAnswer(text, deferral?.kind === "question" ? deferral.answerSchema : role.answerSchema),
      );
      return {};
    }
    this.#setDeferral(instance, { ...note, answer: xcoms.keep(instance.runId, text) });
    this.arm(instance);
    return parser.canParse(instance.run)
      ? { verdict: new Promise((resolve) => this.#listeners.set(instance, resolve)) }
      : {};
  }

  /** Sets up what a deferred approval waits for, other than a person. */
  arm(instance: TaskInstance): void {
    const { parser, transitions } = this.parts;
    const { deferredFor: deferral, run, taskId } = instance;
    if (deferral?.kind === "question" && deferral.until !== undefined) transitions.resumeAt(instance, deferral.until);
    if (deferral?.kind !== "answer" || run.quarantined) return;
    const request = {
      owner: run.owner,
      dag: run.dag,
      version: run.version,
      schema: "answer",
      taskId,
      input: deferral.answer,
    } as const;
    instance.untilChanged(parser.parse(request, (verdict) => this.#parsed(instance, deferral, verdict)));
  }

  #parsed(instance: TaskInstance, note: Unparsed, verdict: Verdict): void {
    const refusal = verdict.status === "refused" ? invalidAnswer(verdict.message, verdict.path) : undefined;
    const listener = this.#listeners.get(instance);
    this.#listeners.delete(instance);
    if (listener) this.parts.pass.afterCommit(() => listener(refusal));
    if (verdict.status === "parsed") this.#accept(instance, note, verdict.value);
    else {
      // The person who answered may be long gone, so the task shows why it still waits.
      if (!listener)
        instance.error = encodeError({ message: `The answer of ${note.by} was refused. ${refusal?.message}` });
      this.#setDeferral(instance, undefined);
    }
  }

  #accept(instance: TaskInstance, { by, subject, at }: Omit<Unparsed, "answer">, answer: StoredValue): void {
    const { pass, xcoms, transitions } = this.parts;
    const { runId, taskId, mapIndex, run } = instance;
    const value = objectOf([
      ["answer", answer],
      ["by", JSON.stringify(by)],
      ["at", JSON.stringify(new Date(at))],
    ]);
    pass.audit({ actor: by, subject }, "approvalAnswer", run.dag.id, { runId, taskId, mapIndex });
    instance.error = null;
    if (!instance.node.spec.body) transitions.succeed(instance, { value, length: 3 });
    else {
      xcoms.push(instance, "approval", value);
      run.machine?.resume(instance);
    }
  }

  #setDeferral(instance: TaskInstance, deferral: Unparsed | undefined): void {
    instance.deferral = deferral ? JSON.stringify(deferral) : null;
    this.parts.pass.work.put("taskInstance", instance);
  }
}
