CREATE TYPE "RunType" AS ENUM ('MANUAL', 'SCHEDULED', 'BACKFILL', 'ASSET', 'CHILD');
CREATE TYPE "RunState" AS ENUM ('QUEUED', 'RUNNING', 'SUCCESS', 'FAILED', 'CANCELLED');
CREATE TYPE "TaskState" AS ENUM ('NONE', 'SCHEDULED', 'QUEUED', 'RUNNING', 'UP_FOR_RETRY', 'UP_FOR_RESCHEDULE', 'DEFERRED', 'SUCCESS', 'FAILED', 'SKIPPED', 'UPSTREAM_FAILED', 'CANCELLED', 'REMOVED');
CREATE TYPE "AttemptOutcome" AS ENUM ('SUCCESS', 'FAILED', 'SKIPPED', 'TIMED_OUT', 'LOST', 'CANCELLED');
CREATE TYPE "BackfillState" AS ENUM ('RUNNING', 'PAUSED', 'COMPLETED', 'CANCELLED');
CREATE TYPE "Reprocess" AS ENUM ('NONE', 'FAILED', 'COMPLETED');
CREATE TYPE "AlertState" AS ENUM ('PENDING', 'DELIVERED', 'FAILED');
CREATE TYPE "DagLinkKind" AS ENUM ('TAG', 'CONSUMES', 'PRODUCES');

ALTER TABLE "Run"
    ALTER COLUMN "type" TYPE "RunType" USING "type"::"RunType",
    ALTER COLUMN "state" TYPE "RunState" USING "state"::"RunState",
    ALTER COLUMN "ending" TYPE "RunState" USING "ending"::"RunState";

ALTER TABLE "TaskInstance"
    ALTER COLUMN "state" TYPE "TaskState" USING "state"::"TaskState",
    ALTER COLUMN "rareState" TYPE "TaskState" USING "rareState"::"TaskState";

ALTER TABLE "Attempt"
    ALTER COLUMN "outcome" TYPE "AttemptOutcome" USING "outcome"::"AttemptOutcome";

ALTER TABLE "Backfill"
    ALTER COLUMN "state" TYPE "BackfillState" USING "state"::"BackfillState",
    ALTER COLUMN "reprocess" TYPE "Reprocess" USING "reprocess"::"Reprocess";

ALTER TABLE "Alert"
    ALTER COLUMN "state" TYPE "AlertState" USING "state"::"AlertState";

ALTER TABLE "DagLink"
    ALTER COLUMN "kind" TYPE "DagLinkKind" USING "kind"::"DagLinkKind";

DROP INDEX "Run_dagKey_lane_logicalDate_id_idx";
ALTER TABLE "Run" RENAME COLUMN "lane" TO "queueKey";
