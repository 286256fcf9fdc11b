import { setImmediate } from "node:timers/promises";
import type { Dag } from "dagwire";
import * as v from "valibot";
import {
  type Handover,
  type RunInfo,
  type ServerMessage,
  type WorkerMessage,
  type WorkerMessageOf,
  WorkerMessageSchema,
} from "#sdk/contract/index.js";
import { WorkerCore } from "#sdk/worker/core.js";
import { hostDags } from "#sdk/worker/hosted.js";

export const LEASE_MS = 30_000;

/** A real worker on a clock that the test moves, with the test playing the server. */
export function scriptedWorker(dag: Dag, env: Record<string, string> = {}) {
  let now = 0;
  const timers = new Set<{ at: number; callback(): void }>();
  const clock = {
    now: () => now,
    after(delayMs: number, callback: () => void) {
      const timer = { at: now + delayMs, callback };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
  };
  const { executor, catalog } = hostDags([dag], { clock });
  const congestion: boolean[] = [];
  const core = new WorkerCore({
    id: "w",
    name: "w",
    concurrency: 8,
    executor: { ...executor, congested: (congested) => congestion.push(congested) },
    clock,
    env,
    output: (text) => script.output.push(text),
  });
  void core.setCatalog(catalog);
  let port: ReturnType<WorkerCore["connect"]>;

  const script = {
    core,
    congestion,
    output: [] as string[],
    /** What the current connection has carried. */
    frames: [] as WorkerMessage[][],
    closed: false,
    answersPings: true,
    sent: <Type extends WorkerMessage["type"]>(type: Type) =>
      script.frames.flat().filter((message) => message.type === type) as WorkerMessageOf<Type>[],
    outcomes: () => script.sent("finished").map(({ outcome }) => outcome),
    log: () =>
      script
        .sent("log")
        .map(({ text }) => text)
        .join(""),
    receive: (...messages: ServerMessage[]) => port.receive(messages),
    connect() {
      port = core.connect({
        send(messages) {
          script.frames.push(v.parse(v.array(WorkerMessageSchema), JSON.parse(JSON.stringify(messages))));
          for (const message of messages) {
            if (message.type !== "ping" || !script.answersPings) continue;
            script.receive({ type: "pong", sentAt: message.sentAt, leaseMs: LEASE_MS });
          }
        },
        close: () => {
          script.closed = true;
        },
      });
      Object.assign(script, { frames: [], closed: false });
      script.receive({ type: "welcome", leaseMs: LEASE_MS }, { type: "registered", id: 1, rejected: [] });
    },
    /** Hands a task over, and gives its assignment. */
    start(taskId: string, task: Partial<Handover> = {}, run: Partial<RunInfo> = {}) {
      const handover = { assignmentId: `r/${taskId}/-1/1`, taskId, mapIndex: -1, attempt: 1, ...task };
      const times = { logicalDate: 0, intervalStart: 0, intervalEnd: 86_400_000, timezone: "UTC" };
      const info: RunInfo = { dagId: dag.id, runId: "r", type: "MANUAL", params: "{}", ...times, ...run };
      script.receive({ type: "start", run: info, tasks: [handover] });
      return handover.assignmentId;
    },
    /** Moves the clock without running a timer, as a frozen process sees it. */
    freeze(ms: number) {
      now += ms;
    },
    async pass(ms = 0) {
      const until = now + ms;
      for (;;) {
        await setImmediate();
        const [next] = [...timers].filter(({ at }) => at <= until).sort((a, b) => a.at - b.at);
        if (!next) break;
        timers.delete(next);
        now = Math.max(now, next.at);
        next.callback();
      }
      now = until;
    },
  };
  script.connect();
  return script;
}
