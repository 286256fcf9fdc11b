import type { AlertRow, AuditEntryRow } from "../generated/rows.js";
import type { Filter, IdRange } from "./filters.js";
import { oneEach, type RowList } from "./planner/listing.js";
import { column, equals, equalsEncoded, idBetween, oneOf } from "./planner/sql.js";
import { Subject } from "./planner/view.js";

export type AlertFilter = Filter<{ dagId: string; runId: string; states: string[] }>;
export type AuditFilter = Filter<{ actor: string; subject: string; action: string; dagId: string; ids: IdRange }>;

/** The alerts' outbox and the audit log, newest first. */
export class RecordQueries extends Subject {
  alerts({ dagId, runId, states }: AlertFilter): Promise<RowList<AlertRow>> {
    return this.view.listOfDags("alert", dagId, [equals("runId", runId), oneOf(column("state"), states)]);
  }

  auditEntries({ actor, subject, action, dagId, ids }: AuditFilter): RowList<AuditEntryRow> {
    const scope = this.view.dagIds;
    const dagIds = dagId == null ? scope && [...scope] : [dagId].filter((id) => scope?.has(id) ?? true);
    return this.view.list({
      table: "auditEntry",
      within: dagIds ? oneEach("dagId", dagIds) : undefined,
      where: [
        equalsEncoded("actor", actor),
        equalsEncoded("subject", subject),
        equals("action", action),
        ...idBetween(ids),
      ],
      order: ["id"],
      descending: true,
    });
  }
}
