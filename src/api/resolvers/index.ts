import type { Resolvers } from "../generated/resolvers.js";
import { access } from "./access.js";
import { alerts } from "./alerts.js";
import { assets } from "./assets.js";
import { backfills } from "./backfills.js";
import { capacity } from "./capacity.js";
import { code } from "./code/index.js";
import { dags } from "./dags.js";
import { definitions } from "./definitions.js";
import { imports } from "./imports.js";
import { lineage } from "./lineage.js";
import { live } from "./live/live.js";
import { repairs } from "./repairs.js";
import { approvals } from "./runs/approvals.js";
import { grid } from "./runs/grid.js";
import { messages } from "./runs/messages.js";
import { runs } from "./runs/runs.js";
import { statistics } from "./runs/statistics.js";
import { taskInstances } from "./runs/task-instances.js";
import { triggers } from "./runs/triggers.js";
import { schedules } from "./schedules.js";
import { secrets } from "./secrets.js";

/** By subject. Several parts may each resolve some fields of one type. */
export const resolvers: Resolvers[] = [
  access,
  alerts,
  approvals,
  assets,
  backfills,
  capacity,
  code,
  dags,
  definitions,
  grid,
  imports,
  lineage,
  live,
  messages,
  repairs,
  runs,
  schedules,
  secrets,
  statistics,
  taskInstances,
  triggers,
];
