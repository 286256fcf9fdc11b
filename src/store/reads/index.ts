// What the scheduler asks the store. These reads are short and indexed, and see every commit that has resolved.

import type { Store } from "../store.js";
import { AlertReads } from "./alerts.js";
import { AssetReads } from "./assets.js";
import { BackfillReads } from "./backfills.js";
import { CatalogReads } from "./catalog.js";
import { MessageReads } from "./messages.js";
import { OtherRunReads } from "./other-runs.js";
import { RunReads } from "./runs.js";
import { ScheduleReads } from "./schedules.js";
import { TaskReads } from "./tasks.js";
import { UpgradeReads } from "./upgrades.js";
import { ValueReads } from "./values.js";

export interface SchedulerReads {
  catalog: CatalogReads;
  runs: RunReads;
  otherRuns: OtherRunReads;
  tasks: TaskReads;
  values: ValueReads;
  assets: AssetReads;
  upgrades: UpgradeReads;
  alerts: AlertReads;
  messages: MessageReads;
  backfills: BackfillReads;
  schedules: ScheduleReads;
}

export function schedulerReads(store: Store): SchedulerReads {
  const { reads: db } = store;
  return {
    catalog: new CatalogReads(db),
    runs: new RunReads(db),
    otherRuns: new OtherRunReads(db),
    tasks: new TaskReads(db),
    values: new ValueReads(db),
    messages: new MessageReads(db, () => store.slowReads),
    assets: new AssetReads(db),
    upgrades: new UpgradeReads(db),
    alerts: new AlertReads(db),
    backfills: new BackfillReads(db),
    schedules: new ScheduleReads(db),
  };
}
