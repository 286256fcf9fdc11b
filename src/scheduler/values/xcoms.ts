import {
  checkSize,
  DagwireError,
  isReference,
  type JsonText,
  LIMITS,
  type StoredValue,
  valueSize,
} from "../../../sdk/contract/index.js";
import type { XComRow } from "../../store/generated/rows.js";
import { keepPieces, type Pieces } from "../../store/pieces.js";
import { RETURN_KEY } from "../../store/reads/values.js";
import type { Pass } from "../pass/pass.js";
import type { TaskInstance } from "../state/active-run.js";

/** Writes what tasks store: return values, other XComs and checkpoints. */
export class XComs {
  constructor(private readonly parts: { pass: Pass; pieces: Pieces }) {}

  /** Gives the value as it is stored. */
  setReturnValue(instance: TaskInstance, value: StoredValue): StoredValue {
    const row = this.#row(instance, RETURN_KEY, this.keep(instance.runId, value));
    this.parts.pass.work.insert("xCom", row);
    return row.value;
  }

  push(instance: TaskInstance, name: string, value: StoredValue): void {
    const key = JSON.stringify(name);
    const { body } = instance.node.spec;
    // Airflow's tasks may leave one behind when they fail.
    if (key === RETURN_KEY && !(typeof body === "object" && body.kind === "airflow")) {
      throw new DagwireError(
        "INVALID_INPUT",
        `The key ${key} is kept for the task's return value. Return the value instead.`,
      );
    }
    this.parts.pass.work.put("xCom", this.#row(instance, key, this.#replace(instance, key, value)));
  }

  setCheckpoint(instance: TaskInstance, given: StoredValue): void {
    const { runId, taskId, mapIndex } = instance;
    this.parts.pass.work.put("checkpoint", { runId, taskId, mapIndex, value: this.#replace(instance, "", given) });
  }

  drop({ runId, taskId, mapIndex }: TaskInstance, table: "xCom" | "checkpoint"): void {
    this.parts.pass.work.remove(table, { runId, taskId, mapIndex });
  }

  /** Makes a value fit for a row, and has its pieces kept with the run. */
  keep(runId: string, given: StoredValue, slot?: string): StoredValue {
    const { pass, pieces } = this.parts;
    const value = pieces.spill(pass.work, given);
    if (slot !== undefined && isReference(value)) pass.work.remove("pieceUse", { owner: runId, slot });
    keepPieces(pass.work, runId, value, slot);
    return value;
  }

  /** A task may overwrite a value any number of times, so the pieces of the one before are let go. */
  #replace({ runId, taskId, mapIndex, handovers }: TaskInstance, key: JsonText, value: StoredValue): StoredValue {
    return this.keep(
      runId,
      checkSize(value, "The value", LIMITS.xcomSize),
      `${taskId}/${mapIndex}/${handovers}/${key}`,
    );
  }

  #row({ runId, taskId, mapIndex }: TaskInstance, key: JsonText, value: StoredValue): XComRow {
    return { runId, taskId, mapIndex, key, value, size: valueSize(value), createdAt: this.parts.pass.now };
  }
}
