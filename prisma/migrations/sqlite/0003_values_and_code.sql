ALTER TABLE "AssetEvent" ADD COLUMN "intervalEnd" DATETIME;
ALTER TABLE "AssetEvent" ADD COLUMN "intervalStart" DATETIME;

ALTER TABLE "Attempt" ADD COLUMN "versionKey" INTEGER;

ALTER TABLE "AuditEntry" ADD COLUMN "subject" TEXT;

ALTER TABLE "Backfill" ADD COLUMN "keepParams" BOOLEAN;
ALTER TABLE "Backfill" ADD COLUMN "reached" INTEGER;
ALTER TABLE "Backfill" ADD COLUMN "tasks" TEXT;
ALTER TABLE "Backfill" ADD COLUMN "timetable" TEXT;

ALTER TABLE "Dag" ADD COLUMN "deployed" BOOLEAN;
ALTER TABLE "Dag" ADD COLUMN "quarantine" TEXT;
ALTER TABLE "Dag" ADD COLUMN "unpinnedVersionKey" INTEGER;

ALTER TABLE "DagVersion" ADD COLUMN "build" TEXT;
ALTER TABLE "DagVersion" ADD COLUMN "code" TEXT;
ALTER TABLE "DagVersion" ADD COLUMN "commit" TEXT;
ALTER TABLE "DagVersion" ADD COLUMN "currentAt" DATETIME;
ALTER TABLE "DagVersion" ADD COLUMN "files" TEXT;
ALTER TABLE "DagVersion" ADD COLUMN "lockfile" TEXT;
ALTER TABLE "DagVersion" ADD COLUMN "subDags" TEXT;
ALTER TABLE "DagVersion" ADD COLUMN "timesOutWaits" BOOLEAN;

ALTER TABLE "LogChunk" ADD COLUMN "outputs" TEXT;

ALTER TABLE "Run" ADD COLUMN "asleep" BOOLEAN;
ALTER TABLE "Run" ADD COLUMN "debounceKey" TEXT;
ALTER TABLE "Run" ADD COLUMN "givenParams" TEXT;
ALTER TABLE "Run" ADD COLUMN "heldKey" TEXT;
ALTER TABLE "Run" ADD COLUMN "holdsSlot" BOOLEAN;
ALTER TABLE "Run" ADD COLUMN "keyParams" TEXT;
ALTER TABLE "Run" ADD COLUMN "partial" BOOLEAN;
ALTER TABLE "Run" ADD COLUMN "priority" INTEGER;
ALTER TABLE "Run" ADD COLUMN "quarantine" TEXT;
ALTER TABLE "Run" ADD COLUMN "queueRank" INTEGER;
ALTER TABLE "Run" ADD COLUMN "restartedAt" DATETIME;
ALTER TABLE "Run" ADD COLUMN "revivedParams" TEXT;
ALTER TABLE "Run" ADD COLUMN "scheduleId" TEXT;
ALTER TABLE "Run" ADD COLUMN "supersededAt" DATETIME;
ALTER TABLE "Run" ADD COLUMN "unparsed" BOOLEAN;

ALTER TABLE "TaskInstance" ADD COLUMN "deferral" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "item" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "markedBy" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "message" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "orphaned" BOOLEAN;
ALTER TABLE "TaskInstance" ADD COLUMN "removedFrom" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "upgradeChild" BOOLEAN;
ALTER TABLE "TaskInstance" ADD COLUMN "versionKey" INTEGER;

ALTER TABLE "Token" ADD COLUMN "grants" TEXT;
ALTER TABLE "Token" ADD COLUMN "subject" TEXT;

CREATE TABLE "Setting" (
    "name" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
);

CREATE TABLE "AbandonedRun" (
    "runId" TEXT NOT NULL PRIMARY KEY
);

CREATE TABLE "RunKey" (
    "key" TEXT NOT NULL PRIMARY KEY,
    "runId" TEXT NOT NULL,
    "params" TEXT NOT NULL
);

CREATE TABLE "Piece" (
    "hash" TEXT NOT NULL PRIMARY KEY,
    "storedAt" DATETIME NOT NULL,
    "text" TEXT NOT NULL
);

CREATE TABLE "PieceUse" (
    "owner" TEXT NOT NULL,
    "slot" TEXT NOT NULL,
    "hash" TEXT NOT NULL,

    PRIMARY KEY ("owner", "slot", "hash")
) WITHOUT ROWID;

CREATE TABLE "NamedSchedule" (
    "dagKey" INTEGER NOT NULL,
    "id" TEXT NOT NULL,
    "timetable" TEXT NOT NULL,
    "params" TEXT NOT NULL,
    "keyParams" TEXT,
    "paused" BOOLEAN NOT NULL,
    "lastIntervalStart" DATETIME,
    "lastIntervalEnd" DATETIME,
    "nextRunAt" DATETIME,
    "waitsFor" TEXT NOT NULL,
    "scheduledSince" DATETIME NOT NULL,
    "activeSince" DATETIME NOT NULL,
    "createdAt" DATETIME NOT NULL,

    PRIMARY KEY ("dagKey", "id")
);

CREATE TABLE "BackfillRun" (
    "backfillId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "state" TEXT NOT NULL,

    PRIMARY KEY ("backfillId", "runId")
);

CREATE TABLE "Message" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "dagKey" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "payload" TEXT NOT NULL,
    "unparsed" BOOLEAN,
    "idempotencyKey" TEXT,
    "state" TEXT NOT NULL,
    "address" TEXT,
    "expiresAt" DATETIME,
    "runId" TEXT,
    "taskId" TEXT,
    "error" TEXT,
    "sentBy" TEXT NOT NULL,
    "createdAt" DATETIME NOT NULL,
    "endedAt" DATETIME
);

CREATE TABLE "MessageWait" (
    "id" TEXT NOT NULL,
    "address" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "taskId" TEXT NOT NULL,

    PRIMARY KEY ("id", "address")
) WITHOUT ROWID;

CREATE INDEX "RunKey_runId_idx" ON "RunKey"("runId");

CREATE INDEX "PieceUse_hash_idx" ON "PieceUse"("hash");

CREATE INDEX "NamedSchedule_dagKey_waitsFor_nextRunAt_idx" ON "NamedSchedule"("dagKey", "waitsFor", "nextRunAt") WHERE "nextRunAt" IS NOT NULL;

CREATE INDEX "Message_address_id_idx" ON "Message"("address", "id") WHERE "address" IS NOT NULL;

CREATE INDEX "Message_expiresAt_idx" ON "Message"("expiresAt") WHERE "expiresAt" IS NOT NULL;

CREATE INDEX "Message_dagKey_id_idx" ON "Message"("dagKey", "id");

CREATE INDEX "Message_state_id_idx" ON "Message"("state", "id");

CREATE UNIQUE INDEX "Message_dagKey_idempotencyKey_key" ON "Message"("dagKey", "idempotencyKey") WHERE "idempotencyKey" IS NOT NULL;

CREATE INDEX "MessageWait_address_id_idx" ON "MessageWait"("address", "id");

CREATE INDEX "AssetEvent_asset_intervalStart_idx" ON "AssetEvent"("asset", "intervalStart");

CREATE INDEX "AuditEntry_subject_id_idx" ON "AuditEntry"("subject", "id") WHERE "subject" IS NOT NULL;

CREATE INDEX "DagVersion_code_idx" ON "DagVersion"("code");

CREATE INDEX "LogChunk_outputs_idx" ON "LogChunk"("runId", "taskId", "mapIndex", "attempt", "part", "seq") WHERE "outputs" IS NOT NULL;

CREATE INDEX "Run_debounceKey_idx" ON "Run"("debounceKey") WHERE "debounceKey" IS NOT NULL;

CREATE INDEX "Run_dagKey_holdsSlot_idx" ON "Run"("dagKey", "holdsSlot") WHERE "holdsSlot" IS NOT NULL;

CREATE INDEX "Run_dagKey_heldKey_idx" ON "Run"("dagKey", "heldKey") WHERE "heldKey" IS NOT NULL;

CREATE INDEX "Run_dagKey_queueKey_queueRank_logicalDate_id_idx" ON "Run"("dagKey", "queueKey", "queueRank", "logicalDate", "id") WHERE "queueKey" IS NOT NULL;

CREATE INDEX "Run_dagKey_unparsed_id_idx" ON "Run"("dagKey", "unparsed", "id") WHERE "unparsed" IS NOT NULL;

CREATE INDEX "Run_quarantine_idx" ON "Run"("quarantine") WHERE "quarantine" IS NOT NULL;

CREATE INDEX "Run_dagKey_scheduleId_logicalDate_id_idx" ON "Run"("dagKey", "scheduleId", "logicalDate", "id") WHERE "scheduleId" IS NOT NULL;

INSERT INTO "BackfillRun" SELECT "backfillId", "id", "state" FROM "Run" WHERE "backfillId" IS NOT NULL;

UPDATE "Run" SET "queueRank" = 0 WHERE "queueKey" IS NOT NULL;
