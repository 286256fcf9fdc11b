import DataLoader from "dataloader";
import type { JsonText } from "../../../sdk/contract/index.js";
import type { MessageRow, MessageWaitRow } from "../generated/rows.js";
import { packedRowSql, unpackRow } from "../packed-rows.js";
import type { Dialect, Reader } from "../reader.js";
import { guarded, readRows } from "../rows.js";

/** The oldest message and the oldest wait at one address. */
export interface Meeting {
  message: MessageRow;
  wait: MessageWaitRow;
  /** Another message lies behind this one. */
  more: boolean;
}

// The address is a range, since with `=` PostgreSQL may walk the primary key in search of it.
const inTurn = (what: string, table: string, also = ""): string =>
  `SELECT ${what} FROM "${table}" t WHERE "address" BETWEEN a.value AND a.value ${also} ORDER BY "address", "id" LIMIT 1`;

// One statement, since a message's way to its task is timed: Prisma would need four. No join leaves the planner a choice.
function meetingsSql(dialect: Dialect): string {
  const [addresses, now] =
    dialect === "sqlite"
      ? ["json_each(?1)", "?2"]
      : ["json_array_elements_text($1::json)", "(to_timestamp($2::float8 / 1000) AT TIME ZONE 'UTC')"];
  const kept = `AND "expiresAt" > ${now}`;
  return `SELECT (${inTurn(packedRowSql(dialect, "message"), "Message", kept)}) AS packed,
      (${inTurn(`"id"`, "Message", kept)} OFFSET 1) AS next,
      (${inTurn(`"id" || ' ' || "runId" || ' ' || "taskId"`, "MessageWait")}) AS wait
    FROM ${addresses} a`;
}

const UNMATCHED = `SELECT DISTINCT m."address" FROM "Message" m
  WHERE m."address" IS NOT NULL AND EXISTS (SELECT 1 FROM "MessageWait" w WHERE w."address" = m."address")`;

type MeetingRecord = Record<"packed" | "next" | "wait", string | null>;

/** The scheduler's reads of messages and of the waits for them. */
export class MessageReads {
  readonly #byKey = new DataLoader(
    async (keys: readonly { dagKey: number; idempotencyKey: JsonText }[]) => {
      const where = {
        dagKey: { in: [...new Set(keys.map(({ dagKey }) => dagKey))] },
        idempotencyKey: { in: keys.map(({ idempotencyKey }) => idempotencyKey) },
      };
      const rows = await readRows("message", this.db.message.findMany({ where }));
      return keys.map(({ dagKey, idempotencyKey }) =>
        rows.find((row) => row.dagKey === dagKey && row.idempotencyKey === idempotencyKey),
      );
    },
    { cache: false, maxBatchSize: 200 },
  );

  constructor(
    private readonly db: Reader,
    private readonly slow: () => Reader,
  ) {}

  async byId(id: string): Promise<MessageRow | undefined> {
    return (await readRows("message", this.db.message.findMany({ where: { id } })))[0];
  }

  /** The look-ups of one pass share a query. */
  byKey(dagKey: number, idempotencyKey: JsonText): Promise<MessageRow | undefined> {
    return this.#byKey.load({ dagKey, idempotencyKey });
  }

  /** In the order in which the messages came. */
  async meetings(addresses: string[], now: number): Promise<Meeting[]> {
    const records = await guarded(
      this.db.$queryRawUnsafe<MeetingRecord[]>(meetingsSql(this.db.dialect), JSON.stringify(addresses), now),
    );
    const meetings = records.flatMap(({ packed, next, wait }) => {
      if (packed === null || wait === null) return [];
      const message = unpackRow("message", { packed });
      const [id, runId, taskId] = wait.split(" ") as [string, string, string];
      return { message, wait: { id, address: message.address as string, runId, taskId }, more: next !== null };
    });
    return meetings.sort((a, b) => (a.message.id < b.message.id ? -1 : 1));
  }

  /** The addresses that have both a message and a wait. It looks at every pending message. */
  async unmatched(): Promise<string[]> {
    if (!(await guarded(this.db.messageWait.findFirst({ select: { id: true } })))) return [];
    return (await guarded(this.slow().$queryRawUnsafe<{ address: string }[]>(UNMATCHED))).map(({ address }) => address);
  }

  /** The id of the run that has waited longest at an address. */
  async firstWaiting(address: string): Promise<string | undefined> {
    const where = { address: { gte: address, lte: address } };
    return (await guarded(this.db.messageWait.findFirst({ where, orderBy: [{ address: "asc" }, { id: "asc" }] })))
      ?.runId;
  }

  async expired(now: number, take: number): Promise<{ expired: MessageRow[]; nextAt: number | null }> {
    const query = this.db.message.findMany({
      where: { expiresAt: { lte: new Date(now) } },
      orderBy: { expiresAt: "asc" },
      take,
    });
    const expired = await readRows("message", query);
    return { expired, nextAt: expired.length === take ? now : await this.nextExpiry(new Date(now)) };
  }

  async nextExpiry(after?: Date): Promise<number | null> {
    const where = { expiresAt: { not: null, gt: after } };
    const query = this.db.message.findFirst({ where, orderBy: { expiresAt: "asc" }, select: { expiresAt: true } });
    return (await guarded(query))?.expiresAt?.getTime() ?? null;
  }

  async idsOfDag(dagKey: number, take: number): Promise<string[]> {
    return (await guarded(this.db.message.findMany({ where: { dagKey }, select: { id: true }, take }))).map(
      ({ id }) => id,
    );
  }
}
