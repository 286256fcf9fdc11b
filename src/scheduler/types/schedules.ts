import type { Schedule } from "../../../sdk/contract/index.js";
import type { Interval } from "../../core/timetable/types.js";

export interface ScheduleKey {
  dagId: string;
  id: string;
}

export interface ScheduleRequest extends ScheduleKey {
  schedule: Schedule;
  /** Default: the DAG's. */
  timezone?: string;
  params?: unknown;
  catchup?: boolean;
  startDate?: number;
  endDate?: number;
  /** Default: as it was. */
  paused?: boolean;
}

export interface BackfillRequest {
  dagId: string;
  /** The first and last logical dates, both included. */
  from: number;
  to: number;
  /** Ids of tasks or groups. Absent: all. */
  taskIds?: string[];
  /** Which intervals that already have a run are run again. Default: NONE. */
  reprocess?: "NONE" | "FAILED" | "COMPLETED";
  /** Default: 10. */
  maxActiveRuns?: number;
  params?: unknown;
}

export interface BackfillPreview {
  /** The first and last logical dates. */
  from: number;
  to: number;
  timezone: string;
  total: number;
  create: number;
  reprocess: number;
  skip: number;
  /** The first 1,000 intervals. */
  intervals: (Interval & { action: "CREATE" | "REPROCESS" | "SKIP"; runId: string | null })[];
}
