import { DAY, type Duration, MINUTE } from "../contract/duration.js";
import type { TaskRole } from "../contract/index.js";
import { type InstantLike, toEpochMilliseconds } from "../contract/instant.js";
import type { TaskFunction } from "../task/dag.js";
import { isOperator } from "../task/operator.js";
import { type AnyTaskOptions, optionalMs } from "./compile-task.js";
import { type Draft, invalid } from "./draft.js";
import { isHandle } from "./handles.js";
import type { SensorOptions, WaitOptions } from "./options.js";

export function sensorRole(options: AnyTaskOptions & SensorOptions, what: string): TaskRole {
  const patience = { timeoutMs: optionalMs(options.timeout, what, "timeout") ?? 7 * DAY, softFail: options.softFail };
  const played = isOperator(options.run) ? options.run.role : undefined;
  if (played?.kind === "externalTask") return { ...played, ...patience };
  return {
    kind: "sensor",
    intervalMs: optionalMs(options.pokeInterval, what, "pokeInterval") ?? MINUTE,
    exponentialBackoff: options.exponentialBackoff,
    maxIntervalMs: optionalMs(options.maxWait, what, "maxWait"),
    ...patience,
  };
}

export function waitRole(options: WaitOptions, what: string, timezone: string): TaskRole {
  if ([options.for, options.until, options.afterIntervalEnd].filter((end) => end !== undefined).length !== 1) {
    throw invalid(`${what} needs exactly one of the options for, until and afterIntervalEnd.`);
  }
  if (isHandle(options.for) || isHandle(options.until)) return { kind: "wait", from: "input", delayMs: 0 };
  const delayMs =
    optionalMs(options.for as Duration | undefined, what, "for") ??
    optionalMs(options.afterIntervalEnd, what, "afterIntervalEnd");
  if (options.until === undefined) {
    return { kind: "wait", from: options.for === undefined ? "intervalEnd" : "start", delayMs: delayMs ?? 0 };
  }
  const until = toEpochMilliseconds(options.until as InstantLike, timezone, `${what}: until`, "INVALID_DAG");
  return { kind: "wait", from: new Date(until).toISOString(), delayMs: 0 };
}

/** Makes a branch's function return full ids. */
export function withFullIds(choose: TaskFunction, draft: Draft, branchId: string): TaskFunction {
  const groups: string[] = [];
  for (let group = draft.scope.group; group; group = draft.groups.findLast(({ id }) => id === group)?.parent) {
    groups.push(group);
  }
  const isChild = (id: string): boolean => {
    const [branch] = draft.handles.get(branchId)?.ends.last ?? [];
    return draft.handles.get(id)?.ends.first.some(({ upstream }) => branch && upstream.has(branch)) ?? false;
  };
  const fullId = (choice: unknown): unknown => {
    if (isHandle(choice)) {
      draft.checkOwn(choice);
      return choice.id;
    }
    if (typeof choice !== "string") return choice;
    const meanings = [...groups.map((group) => `${group}.${choice}`), choice].filter((id) => draft.handles.has(id));
    return meanings.find(isChild) ?? meanings[0] ?? choice;
  };
  return async (inputs, context) => {
    const chosen = (await choose(inputs, context)) ?? null;
    return Array.isArray(chosen) ? chosen.map(fullId) : fullId(chosen);
  };
}
