import { type Duration, toIsoDuration } from "../../contract/duration.js";
import { DagwireError } from "../../contract/errors.js";
import type { Dag } from "../../task/dag.js";
import { Resource } from "../api.js";
import { type DagId, type DagsShape, idOf, type ParamsFor, type WithParams } from "../dag-types.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import { type PageOptions, Pages, pageOf } from "../pages.js";
import type { CallOptions } from "../transport/options.js";
import { checkedParams } from "../values.js";

export type NamedSchedule = types.NamedScheduleFieldsFragment;
export type ScheduleRun = NonNullable<types.ListScheduleRunsQuery["schedule"]>["runs"]["nodes"][number];
export type ScheduleOptions<Params = unknown> = Omit<types.NamedScheduleInput, "cron" | "every" | "params"> &
  WithParams<Params> &
  CallOptions & {
    /** As a DAG's: a cron expression or several, a preset such as `"@daily"`, or `{ every: "6h" }`. */
    schedule: string | string[] | { every: Duration };
  };

function inputOf({ signal: _, schedule, params, ...rest }: ScheduleOptions): types.NamedScheduleInput {
  const input = { ...rest, params: checkedParams(params) };
  if (typeof schedule === "string" || Array.isArray(schedule)) return { ...input, cron: [schedule].flat() };
  if (schedule?.every !== undefined)
    return { ...input, every: toIsoDuration(schedule.every, "every", "INVALID_INPUT") };
  throw new DagwireError(
    "INVALID_INPUT",
    'schedule must be a cron expression or several, a preset, or { every: "6h" }.',
  );
}

/** The schedules that callers give a DAG, each under an id of their choice. */
export class SchedulesResource<Dags extends DagsShape<Dags>> extends Resource {
  /** Creates a schedule, or replaces its definition. Setting the same again changes nothing. */
  async set<Ref extends DagId<Dags> | Dag>(
    dag: Ref,
    id: string,
    options: ScheduleOptions<ParamsFor<Dags, NoInfer<Ref>>>,
  ): Promise<NamedSchedule> {
    const variables = { dagId: idOf(dag), id, input: inputOf(options) };
    return (await this.api.mutate(documents.SetSchedule, variables, options, "idempotent")).schedule;
  }

  /** Null for an unknown id. */
  async get(dag: DagId<Dags> | Dag, id: string, options?: CallOptions): Promise<NamedSchedule | null> {
    return this.api.query(documents.GetSchedule, { dagId: idOf(dag), id }, options);
  }

  /** By id. */
  list(dag: DagId<Dags> | Dag, options: PageOptions = {}): Pages<NamedSchedule> {
    return new Pages(options, async (position) => {
      const found = await this.api.query(documents.ListSchedules, { dagId: idOf(dag), ...position }, options);
      if (found) return pageOf(found.schedules);
      throw new DagwireError("DAG_NOT_FOUND", `There is no DAG "${idOf(dag)}".`);
    });
  }

  /** The latest logical date first. */
  runs(dag: DagId<Dags> | Dag, id: string, options: PageOptions = {}): Pages<ScheduleRun> {
    return new Pages(options, async (position) => {
      const found = await this.api.query(documents.ListScheduleRuns, { dagId: idOf(dag), id, ...position }, options);
      if (found) return pageOf(found.runs);
      throw new DagwireError("NOT_FOUND", `DAG "${idOf(dag)}" has no schedule "${id}".`);
    });
  }

  async pause(dag: DagId<Dags> | Dag, id: string, options?: CallOptions): Promise<NamedSchedule> {
    return (await this.api.mutate(documents.PauseSchedule, { dagId: idOf(dag), id }, options, "idempotent")).schedule;
  }

  async unpause(dag: DagId<Dags> | Dag, id: string, options?: CallOptions): Promise<NamedSchedule> {
    return (await this.api.mutate(documents.UnpauseSchedule, { dagId: idOf(dag), id }, options, "idempotent")).schedule;
  }

  /** Its runs stay. */
  async delete(dag: DagId<Dags> | Dag, id: string, options?: CallOptions): Promise<void> {
    await this.api.mutate(documents.DeleteSchedule, { dagId: idOf(dag), id }, options, "once");
  }
}
