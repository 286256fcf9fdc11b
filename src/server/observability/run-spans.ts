import {
  type Context,
  ROOT_CONTEXT,
  type Span,
  SpanStatusCode,
  type Tracer,
  type TracerProvider,
  trace,
} from "@opentelemetry/api";
import { isFinalRunState } from "../../../sdk/contract/index.js";
import type { Commit, RunView } from "../../scheduler/types.js";
import type { AttemptRow, RunRow } from "../../store/generated/rows.js";
import { closedAttempts } from "./attempts.js";

/** Makes a span for each run, from its trigger to its end, and one inside it for each attempt. */
export class RunSpans {
  readonly #tracer: Tracer;
  /** Queued runs have none yet, so this holds no more runs than the scheduler does. */
  readonly #open = new Map<string, Span>();

  constructor(provider: TracerProvider = trace.getTracerProvider()) {
    this.#tracer = provider.getTracer("dagwire");
  }

  record(commit: Commit): void {
    for (const view of commit.runs) {
      if (view.run.state !== "QUEUED" && !this.#open.has(view.run.id)) this.#open.set(view.run.id, this.#start(view));
    }
    for (const attempt of closedAttempts(commit)) this.#recordAttempt(attempt);
    for (const { run } of commit.runs) if (run.state !== "RUNNING") this.#end(run);
  }

  /** Exports the open spans as they stand. The next leader starts new ones for their runs. */
  interrupt(): void {
    for (const span of this.#open.values()) span.setAttribute("dagwire.interrupted", true).end(new Date());
    this.#open.clear();
  }

  #start({ dagId, run }: RunView): Span {
    const attributes = { "dagwire.dag.id": dagId, "dagwire.run.id": run.id, "dagwire.run.type": run.type };
    const options = { startTime: new Date(run.createdAt), attributes };
    return this.#tracer.startSpan(`run ${dagId}`, options, this.#parentOf(run));
  }

  #parentOf({ parentRunId, traceParent }: RunRow): Context {
    const parent = this.#open.get(parentRunId ?? "");
    if (parent) return trace.setSpan(ROOT_CONTEXT, parent);
    const [, traceId, spanId, flags] = traceParent?.split("-") ?? [];
    if (!traceId || !spanId || !flags) return ROOT_CONTEXT;
    const traceFlags = Number.parseInt(flags, 16);
    return trace.setSpanContext(ROOT_CONTEXT, { traceId, spanId, traceFlags, isRemote: true });
  }

  #end({ id, state, endedAt }: RunRow): void {
    const span = this.#open.get(id);
    if (!span) return;
    this.#open.delete(id);
    if (isFinalRunState(state)) span.setAttribute("dagwire.run.state", state);
    if (state === "FAILED") span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(endedAt ?? Date.now()));
  }

  #recordAttempt({ runId, taskId, mapIndex, number, outcome, workerId, startedAt, endedAt }: AttemptRow): void {
    const run = this.#open.get(runId);
    if (!run?.isRecording()) return;
    const attributes = {
      "dagwire.run.id": runId,
      "dagwire.task.id": taskId,
      "dagwire.task.map_index": mapIndex,
      "dagwire.attempt.number": number,
      "dagwire.attempt.outcome": outcome,
      "dagwire.worker.id": workerId ?? undefined,
    };
    const options = { startTime: new Date(startedAt ?? endedAt), attributes };
    const span = this.#tracer.startSpan(`task ${taskId}`, options, trace.setSpan(ROOT_CONTEXT, run));
    if (["FAILED", "TIMED_OUT", "LOST"].includes(outcome)) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(endedAt));
  }
}
