import {
  canonicalJson,
  checkInstant,
  DagwireError,
  type JsonText,
  Name,
  parseWith,
} from "../../../sdk/contract/index.js";
import { createTimetable } from "../../core/timetable/index.js";
import type { TimetableSpec } from "../../core/timetable/types.js";
import type { NamedScheduleRow } from "../../store/generated/rows.js";
import type { ScheduleReads } from "../../store/reads/schedules.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkParams } from "../catalog/params.js";
import type { Pass } from "../pass/pass.js";
import type { Draft } from "../runs/trigger.js";
import type { Caller, ScheduleKey, ScheduleRequest } from "../types.js";
import type { NamedSchedules } from "./named-schedules.js";

interface Parts {
  pass: Pass;
  catalog: Catalog;
  namedSchedules: NamedSchedules;
  reads: ScheduleReads;
}

function checkTimetable({ version }: DagState, request: ScheduleRequest): TimetableSpec {
  const { schedule, timezone = version.manifest.timezone, catchup = false, startDate, endDate } = request;
  const date = (at: number | undefined, name: string): string | undefined =>
    at === undefined ? undefined : new Date(checkInstant(at, name)).toISOString();
  const spec = {
    schedule,
    timezone,
    catchup,
    startDate: date(startDate, "startDate"),
    endDate: date(endDate, "endDate"),
  };
  if (startDate !== undefined && endDate !== undefined && endDate < startDate) {
    throw new DagwireError("INVALID_INPUT", "The schedule's endDate lies before its startDate.", { path: ["endDate"] });
  }
  try {
    createTimetable(spec);
  } catch (error) {
    throw error instanceof DagwireError ? new DagwireError("INVALID_INPUT", error.message, { cause: error }) : error;
  }
  return spec;
}

const timesOf = ({ schedule, timezone }: TimetableSpec): JsonText => canonicalJson([schedule, timezone]);

/** Sets, pauses and deletes named schedules. */
export class ScheduleEdits {
  /** What this pass has changed, which no read can find yet. Undefined for one that it has deleted. */
  readonly #edited = new Map<string, NamedScheduleRow | undefined>();

  constructor(private readonly parts: Parts) {}

  /** Replaces its definition. It keeps its place, so setting the same again changes nothing. */
  set(
    request: ScheduleRequest,
    { given, ahead }: Pick<Draft, "given" | "ahead">,
    caller: Caller,
  ): Promise<() => NamedScheduleRow> {
    const { pass, catalog } = this.parts;
    return this.#edit(request, caller, "scheduleSet", (dag, stored) => {
      catalog.requireInService(dag.id);
      const spec = checkTimetable(dag, request);
      const checked = ahead?.version === dag.version ? ahead.params : checkParams(dag.version, given);
      if (checked instanceof DagwireError) throw checked;
      const { now } = pass;
      const row: NamedScheduleRow = {
        ...{ dagKey: dag.row.key, id: JSON.stringify(request.id), lastIntervalStart: null, lastIntervalEnd: null },
        ...{ paused: false, nextRunAt: null, waitsFor: "", scheduledSince: now, activeSince: now, createdAt: now },
        ...stored,
        timetable: JSON.stringify(spec),
        params: given,
        keyParams: checked.keyParams,
      };
      if (stored && timesOf(JSON.parse(stored.timetable)) !== timesOf(spec)) row.scheduledSince = now;
      return this.#withPause(row, request.paused ?? row.paused);
    });
  }

  setPaused(key: ScheduleKey, paused: boolean, caller: Caller): Promise<() => NamedScheduleRow> {
    const action = paused ? "schedulePause" : "scheduleUnpause";
    return this.#edit(key, caller, action, (_, stored) => this.#withPause(required(key, stored), paused));
  }

  /** Its runs stay. */
  delete(key: ScheduleKey, caller: Caller): Promise<() => undefined> {
    return this.#edit(key, caller, "scheduleDelete", (dag, stored) => {
      const { dagKey, id } = required(key, stored);
      this.parts.pass.work.remove("namedSchedule", { dagKey, id });
      this.parts.namedSchedules.forget(dag, id);
      return undefined;
    });
  }

  #withPause(row: NamedScheduleRow, paused: boolean): NamedScheduleRow {
    return { ...row, paused, activeSince: row.paused && !paused ? this.parts.pass.now : row.activeSince };
  }

  async #edit<Edited extends NamedScheduleRow | undefined>(
    { dagId, id }: ScheduleKey,
    caller: Caller,
    action: string,
    change: (dag: DagState, stored: NamedScheduleRow | undefined) => Edited,
  ): Promise<() => Edited> {
    const { pass, catalog, namedSchedules, reads } = this.parts;
    const storedId = JSON.stringify(parseWith(Name, id, "The schedule's id"));
    const read = await reads.find(catalog.require(dagId).row.key, storedId);
    return () => {
      const dag = catalog.require(dagId);
      const place = `${dag.row.key}/${storedId}`;
      const stored = this.#edited.has(place)
        ? this.#edited.get(place)
        : read?.dagKey === dag.row.key
          ? read
          : undefined;
      const row = change(dag, stored);
      if (row) namedSchedules.plan(dag, row);
      if (this.#edited.size === 0) pass.afterCommit(() => this.#edited.clear());
      this.#edited.set(place, row);
      const changed = (["timetable", "params", "paused"] as const).filter((name) => row?.[name] !== stored?.[name]);
      if (changed.length > 0)
        pass.audit(caller, action, dagId, { id, ...(stored ? row && { changed } : { created: true }) });
      return row;
    };
  }
}

function required({ dagId, id }: ScheduleKey, stored: NamedScheduleRow | undefined): NamedScheduleRow {
  if (stored) return stored;
  throw new DagwireError("NOT_FOUND", `DAG "${dagId}" has no schedule ${JSON.stringify(id)}.`);
}
