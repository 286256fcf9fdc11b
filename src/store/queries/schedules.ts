import type { NamedScheduleRow, RunRow } from "../generated/rows.js";
import { type RowList, within } from "./planner/listing.js";
import { Subject } from "./planner/view.js";

/** The named schedules of a DAG that the caller sees. */
export class ScheduleQueries extends Subject {
  find(dagKey: number, id: string): Promise<NamedScheduleRow | null> {
    return this.view.find("namedSchedule", { dagKey, id: JSON.stringify(id) });
  }

  ofDag(dagKey: number): RowList<NamedScheduleRow> {
    return this.view.list({ table: "namedSchedule", within: within({ dagKey }), order: ["id"] });
  }

  /** The latest logical date first. */
  runs({ dagKey, id }: NamedScheduleRow): RowList<RunRow> {
    return this.view.list({
      table: "run",
      within: within({ dagKey, scheduleId: id }),
      order: ["logicalDate", "id"],
      descending: true,
    });
  }
}
