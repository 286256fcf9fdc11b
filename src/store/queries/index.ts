// The questions that the API and the server ask of the store, by name.
import type { AttemptRow, PoolRow, TaskInstanceRow, XComRow } from "../generated/rows.js";
import type { Reader } from "../reader.js";
import { toRow } from "../rows.js";
import { AssetQueries } from "./assets.js";
import { BackfillQueries } from "./backfills.js";
import { CodeQueries } from "./code.js";
import { ColumnQueries } from "./columns.js";
import { DagQueries } from "./dags.js";
import { FeedQueries } from "./feed.js";
import { FigureQueries } from "./figures.js";
import { LogQueries } from "./logs.js";
import { MessageQueries } from "./messages.js";
import type { Meter } from "./planner/statements.js";
import { View } from "./planner/view.js";
import { RecordQueries } from "./records.js";
import { RetentionQueries } from "./retention.js";
import { RunQueries } from "./runs.js";
import { ScheduleQueries } from "./schedules.js";
import { TaskTallyQueries } from "./task-tallies.js";
import { TaskQueries } from "./tasks.js";
import { TokenQueries } from "./tokens.js";

export type { Position, RowList } from "./planner/listing.js";

/** The queries of one operation. Lists keep to its scope, and those that are asked for together share a statement. */
export class ScopedQueries {
  readonly dags: DagQueries;
  readonly runs: RunQueries;
  readonly tasks: TaskQueries;
  readonly taskTallies: TaskTallyQueries;
  readonly logs: LogQueries;
  readonly assets: AssetQueries;
  readonly backfills: BackfillQueries;
  readonly messages: MessageQueries;
  readonly schedules: ScheduleQueries;
  readonly records: RecordQueries;

  constructor(view: View) {
    this.dags = new DagQueries(view);
    this.runs = new RunQueries(view);
    this.tasks = new TaskQueries(view);
    this.taskTallies = new TaskTallyQueries(view);
    this.logs = new LogQueries(view);
    this.assets = new AssetQueries(view);
    this.backfills = new BackfillQueries(view);
    this.messages = new MessageQueries(view);
    this.schedules = new ScheduleQueries(view);
    this.records = new RecordQueries(view);
  }
}

export class Queries {
  readonly tokens: TokenQueries;
  readonly columns: ColumnQueries;
  readonly figures: FigureQueries;
  readonly feed: FeedQueries;
  readonly code: CodeQueries;
  readonly retention: RetentionQueries;
  readonly #db: Reader;
  readonly #lookups: Reader;

  /** `db` answers what users ask, which may be slow. `lookups` answers what must never wait behind that. */
  constructor(db: Reader, lookups: Reader) {
    this.tokens = new TokenQueries(db, lookups);
    this.columns = new ColumnQueries(db);
    this.figures = new FigureQueries(db);
    this.feed = new FeedQueries(lookups);
    this.code = new CodeQueries(db);
    this.retention = new RetentionQueries(db);
    this.#db = db;
    this.#lookups = lookups;
  }

  /** `dagIds` are the DAGs that the caller sees; null for all. */
  within(dagIds: ReadonlySet<string> | null, meter?: Meter): ScopedQueries {
    return new ScopedQueries(new View(this.#db, dagIds, meter));
  }

  /** For subscriptions, which read by key only. */
  byKey(): Pick<ScopedQueries, "logs"> & {
    runs: Pick<RunQueries, "find">;
    dags: Pick<DagQueries, "find">;
  } {
    return new ScopedQueries(new View(this.#lookups, null));
  }

  pools(): Promise<PoolRow[]> {
    return this.#db.pool.findMany({ orderBy: { name: "asc" } });
  }

  /** Whole, for a test's report. Attempts are oldest first, and instances in the order of their index. */
  async contentsOfRun(
    runId: string,
  ): Promise<{ instances: TaskInstanceRow[]; attempts: AttemptRow[]; xcoms: XComRow[] }> {
    const where = { runId };
    const instances = await this.#db.taskInstance.findMany({ where, orderBy: { mapIndex: "asc" } });
    const attempts = await this.#db.attempt.findMany({ where, orderBy: { number: "asc" } });
    const xcoms = await this.#db.xCom.findMany({ where });
    return {
      instances: instances.map((row) => toRow("taskInstance", row)),
      attempts: attempts.map((row) => toRow("attempt", row)),
      xcoms: xcoms.map((row) => toRow("xCom", row)),
    };
  }
}
