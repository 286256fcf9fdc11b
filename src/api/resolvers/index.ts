import type { Resolvers } from "../generated/resolvers.js";
import { access } from "./access.js";
import { alerts } from "./alerts.js";
import { approvals } from "./approvals.js";
import { assets } from "./assets.js";
import { backfills } from "./backfills.js";
import { capacity } from "./capacity.js";
import { code } from "./code/index.js";
import { dags } from "./dags.js";
import { definitions } from "./definitions.js";
import { grid } from "./grid.js";
import { imports } from "./imports.js";
import { lineage } from "./lineage.js";
import { live } from "./live.js";
import { messages } from "./messages.js";
import { repairs } from "./repairs.js";
import { runs } from "./runs.js";
import { schedules } from "./schedules.js";
import { secrets } from "./secrets.js";
import { statistics } from "./statistics.js";
import { taskInstances } from "./task-instances.js";
import { triggers } from "./triggers.js";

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
