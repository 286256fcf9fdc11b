import { DagwireError, type Json } from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import type { Pieces } from "../../store/pieces.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import { fillShape } from "../values/compose.js";
import type { Items } from "../values/items.js";
import { ValueGone } from "../values/return-values.js";
import type { Transitions } from "./transitions.js";

interface Parts {
  pass: Pass;
  pieces: Pieces;
  runs: RunTable;
  items: Items;
  transitions: Transitions;
}

/** Reads the one input that a deferred task goes by: a time, a duration or a message's key. */
export class WaitInputs {
  constructor(private readonly parts: Parts) {}

  /** Calls back in a later pass, unless the instance has moved on. A refusal from `use` fails the task. */
  read(instance: TaskInstance, name: string, use: (value: Json | undefined) => void): void {
    const { pass, runs } = this.parts;
    let wanted = true;
    instance.untilChanged(() => {
      wanted = false;
    });
    pass.beside(
      instance.run.owner,
      () => (wanted ? this.#valueOf(instance, name) : undefined),
      (found) => {
        if (!wanted) return;
        runs.touched.add(instance.run);
        if (found === undefined) this.read(instance, name, use);
        else if (found instanceof DagwireError)
          this.parts.transitions.fail(instance, { message: found.message }, "final");
        else this.use(instance, () => use(found.value));
      },
    );
  }

  use(instance: TaskInstance, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof DagwireError)) throw error;
      this.parts.transitions.fail(instance, { message: error.message }, "final");
    }
  }

  /** Undefined if a value changed while it was read. */
  async #valueOf(instance: TaskInstance, name: string): Promise<{ value: Json | undefined } | undefined> {
    const { pieces, items } = this.parts;
    try {
      const { values = {}, items: own } = await items.inputsOf(instance);
      const shape = instance.node.spec.inputs?.[name];
      const stored = shape ? fillShape(shape, values) : own?.[name];
      if (stored === undefined) return { value: undefined };
      return await pieces.inspect(stored, `Its ${name}`, (text, secrets) => {
        if (Masker.of(secrets).secretsInJson(text).length === 0) return { value: JSON.parse(text) };
        throw new DagwireError(
          "INVALID_VALUE",
          `Its ${name} holds a secret, which everyone who sees the task would see.`,
        );
      });
    } catch (error) {
      if (error instanceof ValueGone) return undefined;
      throw error;
    }
  }
}
