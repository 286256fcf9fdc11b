import { type AlertSpec, isFinalTaskState, type JsonText } from "../../../sdk/contract/index.js";
import type { AlertRow } from "../../store/generated/rows.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun, TaskInstance } from "../state/active-run.js";
import { encodeError } from "../state/errors.js";
import { alertsOf, type Outbox } from "./outbox.js";

/** Raises the alerts that a transition calls for. An alert commits with its transition, and never changes a run. */
export class Alerts {
  constructor(private readonly parts: { pass: Pass; outbox: Outbox }) {}

  taskEvent(instance: TaskInstance, on: "success" | "retry" | "failure"): void {
    const { run, taskId, mapIndex, attempt, error } = instance;
    if (instance.node.spec.alerts) this.#raise(run, on, { taskId, mapIndex, attempt }, error);
    if (on !== "retry" || !run.version.manifest.alerts) return;
    const cause = JSON.parse(error ?? "{}");
    const ofTask = encodeError({ ...cause, message: `Task ${taskId}: ${cause.message}` });
    this.#raise(run, on, { taskId: null, mapIndex, attempt }, ofTask);
  }

  runEvent(run: ActiveRun, on: "success" | "failure" | "deadline"): void {
    const { machine, version } = run;
    if (version.manifest.alerts)
      this.#raise(run, on, { taskId: null, mapIndex: -1, attempt: 0 }, on === "failure" ? failureOf(run) : null);
    if (on !== "deadline") return;
    for (const node of version.graph.nodes.filter(({ spec }) => spec.alerts)) {
      const late = machine
        ? machine.at(node).instances.find(({ state }) => !isFinalTaskState(state))
        : { mapIndex: -1, attempt: 0 };
      if (late) this.#raise(run, on, { taskId: node.spec.id, mapIndex: late.mapIndex, attempt: late.attempt }, null);
    }
  }

  #raise(
    run: ActiveRun,
    event: AlertSpec["on"],
    subject: Pick<AlertRow, "taskId" | "mapIndex" | "attempt">,
    cause: JsonText | null,
  ): void {
    const { pass, outbox } = this.parts;
    const { now } = pass;
    const { id: runId, dagKey, versionKey } = run.row;
    for (const [position, { on }] of alertsOf(run.version, subject.taskId).entries()) {
      if (on !== event) continue;
      const progress = {
        state: "PENDING",
        tries: 0,
        nextTryAt: now,
        error: null,
        createdAt: now,
        endedAt: null,
      } as const;
      const row = { id: pass.newId(), dagKey, versionKey, runId, ...subject, event, position, cause, ...progress };
      outbox.add(row, run.version, run.operatorInfo);
    }
  }
}

function failureOf({ row, machine }: ActiveRun): JsonText {
  const failed = machine?.tasks.filter(({ own }) => own.failed > 0).map(({ node }) => node.spec.id) ?? [];
  const message = failed.length > 0 ? `These tasks failed: ${failed.slice(0, 20).join(", ")}.` : "The run failed.";
  return encodeError({ message: row.error === null ? message : JSON.parse(row.error) });
}
