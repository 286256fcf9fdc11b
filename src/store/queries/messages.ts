import type { MessageRow } from "../generated/rows.js";
import type { Filter } from "./filters.js";
import { oneEach, type RowList } from "./planner/listing.js";
import { column, distinct, equals, equalsEncoded, oneOf, sql } from "./planner/sql.js";
import { Subject } from "./planner/view.js";

export type MessageFilter = Filter<{ dagId: string; name: string; key: string; states: MessageRow["state"][] }>;

export class MessageQueries extends Subject {
  /** Newest first. */
  async list({ dagId, name, key, states }: MessageFilter): Promise<RowList<MessageRow>> {
    const { view } = this;
    const where = [equalsEncoded("name", name), equalsEncoded("key", key)];
    if (!states || states.includes("DELIVERED")) {
      return view.listOfDags("message", dagId, [...where, oneOf(column("state"), states)]);
    }
    // Nearly all are delivered, so the others are found by their state.
    const ofDag =
      dagId == null ? view.keyInScope(column("dagKey")) : sql`t."dagKey" IN (${view.dagKeys(equals("id", dagId))})`;
    const within = oneEach("state", distinct(states));
    return view.list({ table: "message", within, where: [...where, ofDag], order: ["id"], descending: true });
  }
}
