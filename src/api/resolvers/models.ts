// What stands behind each GraphQL type. A field with no resolver is read from the property of its name.

import type { CodeFile } from "../../../sdk/contract/code.js";
import type { Manifest, TaskState } from "../../../sdk/contract/index.js";
import type { RunView } from "../../scheduler/types.js";
import type { AttemptRow, PoolRow } from "../../store/generated/rows.js";
import type { Version } from "../../store/versions.js";
import type { ManifestDiff } from "./code/manifest-diff.js";
import type { PageInfo } from "./reads/page.js";

export type { CodeFile } from "../../../sdk/contract/code.js";
export type { TaskSpec as Task } from "../../../sdk/contract/index.js";
export type { RunView as Run, WaitReason } from "../../scheduler/types.js";
export type { ConnectionView as Connection } from "../../secrets/index.js";
export type {
  AlertRow as Alert,
  AssetEventRow as AssetEvent,
  AuditEntryRow as AuditEntry,
  BackfillRow as Backfill,
  DagRow as Dag,
  ImportErrorRow as ImportError,
  MessageRow as Message,
  NamedScheduleRow as NamedSchedule,
  TaskInstanceRow as TaskInstance,
  TokenRow as Token,
  XComRow as XCom,
} from "../../store/generated/rows.js";
export type { Version as DagVersion } from "../../store/versions.js";
export type { Grant } from "../access/principal.js";
export type { FeedEvent as Event } from "../feed/index.js";
export type { Page } from "./reads/page.js";

export interface Grid {
  taskIds: string[];
  legend: readonly TaskState[];
  columns: GridColumn[];
  pageInfo: PageInfo;
}

export interface GridColumn {
  run: RunView;
  taskIds: string[];
  /** The tasks that were asked for; absent for all. */
  only: string[] | null | undefined;
}

export type Schedule = Pick<Manifest, "startDate" | "endDate" | "catchup"> & Required<Pick<Manifest, "schedule">>;

export type Attempt = Omit<AttemptRow, "outcome" | "endedAt"> & { outcome: string | null; endedAt: number | null };

export type VersionDiff = ManifestDiff & { from: Version; to: Version };

/** One of the two versions may lack the file. */
export interface FileChange {
  path: string;
  before?: CodeFile;
  after?: CodeFile;
}

export type Pool = PoolRow & { used?: number; waiting?: number };

export interface Asset {
  name: string;
}
