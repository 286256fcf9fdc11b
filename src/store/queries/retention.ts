// Which old rows can go.
import type { Manifest, RunState } from "../../../sdk/contract/index.js";
import { neighbouringRun } from "../previous-run.js";
import type { Reader } from "../reader.js";

const UNFINISHED: { in: RunState[] } = { in: ["QUEUED", "RUNNING"] };

interface OldRun {
  id: string;
  dagKey: number;
  scheduleId: string | null;
  logicalDate: Date;
  parentRunId: string | null;
  backfillId: string | null;
}

/** What unfinished and future runs will ask about other runs. */
interface Needs {
  /** The DAGs that depend on their past, and whether that is the past of their scheduled runs alone. */
  past: Map<number, { scheduledOnly: boolean }>;
  external: { dagKey: number; targetKey: number; deltaMs: number }[];
  backfillIds: Set<string>;
}

async function readNeeds(db: Reader): Promise<Needs> {
  const dags = await db.dag.findMany({ select: { key: true, id: true, versionKey: true } });
  const inUse = await db.run.groupBy({ by: ["versionKey"], where: { state: UNFINISHED } });
  const relevant = new Set([...dags, ...inUse].map(({ versionKey }) => versionKey));
  const mentions = ["dependsOnPast", "waitForDownstream", "externalTask"].map((word) => ({
    manifest: { contains: word },
  }));
  const backfills = await db.backfill.findMany({
    where: { state: { in: ["RUNNING", "PAUSED"] } },
    select: { id: true },
  });
  const keys = new Map(dags.map(({ id, key }) => [id, key]));
  const needs: Needs = { past: new Map(), external: [], backfillIds: new Set(backfills.map(({ id }) => id)) };
  for (const { key, dagKey, manifest } of await db.dagVersion.findMany({ where: { OR: mentions } })) {
    if (!relevant.has(key)) continue;
    const { tasks, catchup = false } = JSON.parse(manifest) as Manifest;
    for (const { dependsOnPast, waitForDownstream, role } of tasks) {
      if (dependsOnPast || waitForDownstream) needs.past.set(dagKey, { scheduledOnly: catchup });
      const targetKey = role?.kind === "externalTask" ? keys.get(role.dagId) : undefined;
      if (role?.kind === "externalTask" && targetKey !== undefined)
        needs.external.push({ dagKey, targetKey, deltaMs: role.deltaMs });
    }
  }
  return needs;
}

/** The run after it has not ended, or has yet to be created. */
async function isSomeonesPast(db: Reader, run: OldRun, scheduledOnly: boolean): Promise<boolean> {
  const next = await neighbouringRun(db, "next", { ...run, logicalDate: run.logicalDate.getTime() }, scheduledOnly);
  return !next || UNFINISHED.in.includes(next.state);
}

async function sparedAmong(db: Reader, runs: OldRun[], needs: Needs): Promise<Set<string>> {
  const ids = runs.map(({ id }) => id);
  const alerts = await db.alert.findMany({ where: { runId: { in: ids }, state: "PENDING" }, select: { runId: true } });
  const parentIds = runs.flatMap(({ parentRunId }) => parentRunId ?? []);
  const parents = await db.run.findMany({ where: { id: { in: parentIds }, state: UNFINISHED }, select: { id: true } });
  const spared = new Set(alerts.map(({ runId }) => runId));
  for (const run of runs) {
    const past = needs.past.get(run.dagKey);
    const owned = parents.some(({ id }) => id === run.parentRunId) || needs.backfillIds.has(run.backfillId ?? "");
    if (owned || (past && (await isSomeonesPast(db, run, past.scheduledOnly)))) spared.add(run.id);
  }
  for (const { dagKey, targetKey, deltaMs } of needs.external) {
    const targets = runs.filter((run) => run.dagKey === targetKey);
    const dates = targets.map(({ logicalDate }) => new Date(Number(logicalDate) + deltaMs));
    const waiting = await db.run.findMany({
      where: { dagKey, logicalDate: { in: dates }, state: UNFINISHED },
      select: { logicalDate: true },
    });
    const awaited = new Set(waiting.map(({ logicalDate }) => Number(logicalDate) - deltaMs));
    for (const run of targets) if (awaited.has(Number(run.logicalDate))) spared.add(run.id);
  }
  return spared;
}

export class RetentionQueries {
  readonly #db: Reader;

  constructor(db: Reader) {
    this.#db = db;
  }

  countTaskInstances(runIds: string[]): Promise<number> {
    return this.#db.taskInstance.count({ where: { runId: { in: runIds } } });
  }

  /** Yields, a few at a time, the ids of the runs that ended before `before` and that nothing depends on. */
  async *prunableRuns(before: Date, beforeId: string, take: number): AsyncGenerator<string[]> {
    const db = this.#db;
    const needs = await readNeeds(db);
    const select = {
      id: true,
      dagKey: true,
      scheduleId: true,
      logicalDate: true,
      parentRunId: true,
      backfillId: true,
      endedAt: true,
      resident: true,
    };
    for (let after = ""; ; ) {
      const page = await db.run.findMany({
        where: { id: { gt: after, lt: beforeId } },
        orderBy: { id: "asc" },
        select,
        take,
      });
      const old = page.filter(({ endedAt, resident }) => endedAt !== null && endedAt < before && !resident);
      const spared = await sparedAmong(db, old, needs);
      const ids = old.map(({ id }) => id).filter((id) => !spared.has(id));
      if (ids.length > 0) yield ids;
      const last = page[take - 1];
      if (!last) return;
      after = last.id;
    }
  }

  /** The ids of some of the records, other than runs, that are older than `before`. */
  async prunableRecords(
    before: Date,
    beforeId: string,
    take: number,
  ): Promise<["auditEntry" | "assetEvent" | "backfill" | "message" | "token", string][]> {
    const db = this.#db;
    const first = { select: { id: true }, orderBy: { id: "asc" }, take } as const;
    const found = {
      auditEntry: await db.auditEntry.findMany({ where: { id: { lt: beforeId } }, ...first }),
      assetEvent: await db.assetEvent.findMany({ where: { id: { lt: beforeId } }, ...first }),
      backfill: await db.backfill.findMany({ where: { endedAt: { lt: before } }, ...first }),
      message: await db.message.findMany({ where: { id: { lt: beforeId }, endedAt: { lt: before } }, ...first }),
      token: await db.token.findMany({
        where: { OR: [{ expiresAt: { lt: before } }, { revokedAt: { lt: before } }] },
        ...first,
      }),
    };
    return (["auditEntry", "assetEvent", "backfill", "message", "token"] as const).flatMap((table) =>
      found[table].map(({ id }): [typeof table, string] => [table, id]),
    );
  }
}
