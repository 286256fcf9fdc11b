// Runs and attempts as the events of https://openlineage.io/spec/2-0-2/OpenLineage.json.
import { createHash } from "node:crypto";
import type { TaskSpec } from "../../../sdk/contract/index.js";
import type { AttemptRow, RunRow } from "../../store/generated/rows.js";
import { datasetsOf } from "./datasets.js";

const SPEC = "https://openlineage.io/spec";
const PRODUCER = "pkg:npm/dagwire";

export type EventType = "START" | "COMPLETE" | "FAIL" | "ABORT";

/** By a run's state. */
export const RUN_EVENT_TYPES: Partial<Record<string, EventType>> = {
  RUNNING: "START",
  SUCCESS: "COMPLETE",
  FAILED: "FAIL",
  CANCELLED: "ABORT",
};
const ATTEMPT_EVENT_TYPES: Record<AttemptRow["outcome"], EventType> = {
  SUCCESS: "COMPLETE",
  FAILED: "FAIL",
  TIMED_OUT: "FAIL",
  LOST: "FAIL",
  SKIPPED: "ABORT",
  CANCELLED: "ABORT",
};

const instant = (epochMs: number): string => new Date(epochMs).toISOString();

/** A UUID of version 8 that any server works out alike, so that a takeover continues the same run. */
function uuidOf(...identity: unknown[]): string {
  const hex = createHash("sha256").update(JSON.stringify(identity)).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

function facet(version: string, name: string, fields: object): object {
  return { _producer: PRODUCER, _schemaURL: `${SPEC}/facets/${version}/${name}.json#/$defs/${name}`, ...fields };
}

/** The events of one run. Each time that it is cleared, it is a new run to OpenLineage. */
export class RunEvents {
  readonly #runId: string;
  readonly #nominalTime: object;

  constructor(
    private readonly namespace: string,
    private readonly dagId: string,
    { id, restartedAt, intervalStart, intervalEnd }: RunRow,
  ) {
    this.#runId = uuidOf(id, restartedAt);
    const interval = { nominalStartTime: instant(intervalStart), nominalEndTime: instant(intervalEnd) };
    this.#nominalTime = facet("1-0-1", "NominalTimeRunFacet", interval);
  }

  ofRun(type: EventType, at: number): object {
    return this.#event(type, at, this.dagId, this.#runId, {});
  }

  /** An end that no start came before, as when a queued run is cancelled or an ended one marked, is a run of its own. */
  ofSuddenEnd(type: EventType, at: number, seq: number): object[] {
    return ["START" as const, type].map((each) => this.#event(each, at, this.dagId, uuidOf(this.#runId, seq), {}));
  }

  /** Its start and its end. */
  ofAttempt({ runId, taskId, mapIndex, number, outcome, startedAt, endedAt }: AttemptRow, spec: TaskSpec): object[] {
    const job = { namespace: this.namespace, name: this.dagId };
    const parent = facet("1-0-1", "ParentRunFacet", { run: { runId: this.#runId }, job });
    const [inputs, outputs] = [spec.inlets, spec.outlets].map((assets = []) => datasetsOf(assets, this.namespace));
    const id = uuidOf(runId, taskId, mapIndex, number, startedAt);
    const event = (type: EventType, at: number): object => ({
      ...this.#event(type, at, `${this.dagId}.${taskId}`, id, { parent }),
      inputs,
      outputs,
    });
    return [event("START", startedAt ?? endedAt), event(ATTEMPT_EVENT_TYPES[outcome], endedAt)];
  }

  #event(eventType: EventType, at: number, name: string, runId: string, facets: object): object {
    return {
      eventType,
      eventTime: instant(at),
      producer: PRODUCER,
      schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
      job: { namespace: this.namespace, name },
      run: { runId, facets: { nominalTime: this.#nominalTime, ...facets } },
    };
  }
}
