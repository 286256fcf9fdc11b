CREATE TYPE "MessageState" AS ENUM ('PENDING', 'DELIVERED', 'EXPIRED', 'REFUSED');

ALTER TYPE "DagLinkKind" ADD VALUE 'READS';

ALTER TABLE "AssetEvent" ADD COLUMN     "intervalEnd" TIMESTAMP(3),
ADD COLUMN     "intervalStart" TIMESTAMP(3);

ALTER TABLE "Attempt" ADD COLUMN     "versionKey" INTEGER;

ALTER TABLE "AuditEntry" ADD COLUMN     "subject" TEXT COLLATE "C";

ALTER TABLE "Backfill" ADD COLUMN     "keepParams" BOOLEAN,
ADD COLUMN     "reached" INTEGER,
ADD COLUMN     "tasks" TEXT COLLATE "C",
ADD COLUMN     "timetable" TEXT COLLATE "C";

ALTER TABLE "Dag" ADD COLUMN     "deployed" BOOLEAN,
ADD COLUMN     "quarantine" TEXT COLLATE "C",
ADD COLUMN     "unpinnedVersionKey" INTEGER;

ALTER TABLE "DagVersion" ADD COLUMN     "build" TEXT COLLATE "C",
ADD COLUMN     "code" TEXT COLLATE "C",
ADD COLUMN     "commit" TEXT COLLATE "C",
ADD COLUMN     "currentAt" TIMESTAMP(3),
ADD COLUMN     "files" TEXT COLLATE "C",
ADD COLUMN     "lockfile" TEXT COLLATE "C",
ADD COLUMN     "subDags" TEXT COLLATE "C",
ADD COLUMN     "timesOutWaits" BOOLEAN;

ALTER TABLE "LogChunk" ADD COLUMN     "outputs" TEXT COLLATE "C";

ALTER TABLE "Run" ADD COLUMN     "asleep" BOOLEAN,
ADD COLUMN     "debounceKey" TEXT COLLATE "C",
ADD COLUMN     "givenParams" TEXT COLLATE "C",
ADD COLUMN     "heldKey" TEXT COLLATE "C",
ADD COLUMN     "holdsSlot" BOOLEAN,
ADD COLUMN     "keyParams" TEXT COLLATE "C",
ADD COLUMN     "partial" BOOLEAN,
ADD COLUMN     "priority" INTEGER,
ADD COLUMN     "quarantine" TEXT COLLATE "C",
ADD COLUMN     "queueRank" INTEGER,
ADD COLUMN     "restartedAt" TIMESTAMP(3),
ADD COLUMN     "revivedParams" TEXT COLLATE "C",
ADD COLUMN     "scheduleId" TEXT COLLATE "C",
ADD COLUMN     "supersededAt" TIMESTAMP(3),
ADD COLUMN     "unparsed" BOOLEAN;

ALTER TABLE "TaskInstance" ADD COLUMN     "deferral" TEXT COLLATE "C",
ADD COLUMN     "item" TEXT COLLATE "C",
ADD COLUMN     "markedBy" TEXT COLLATE "C",
ADD COLUMN     "message" TEXT COLLATE "C",
ADD COLUMN     "orphaned" BOOLEAN,
ADD COLUMN     "removedFrom" "TaskState",
ADD COLUMN     "upgradeChild" BOOLEAN,
ADD COLUMN     "versionKey" INTEGER;

ALTER TABLE "Token" ADD COLUMN     "grants" TEXT COLLATE "C",
ADD COLUMN     "subject" TEXT COLLATE "C";

CREATE TABLE "Setting" (
    "name" TEXT COLLATE "C" NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Setting_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "AbandonedRun" (
    "runId" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "AbandonedRun_pkey" PRIMARY KEY ("runId")
);

CREATE TABLE "RunKey" (
    "key" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "params" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "RunKey_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "Piece" (
    "hash" TEXT COLLATE "C" NOT NULL,
    "storedAt" TIMESTAMP(3) NOT NULL,
    "text" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Piece_pkey" PRIMARY KEY ("hash")
);

CREATE TABLE "PieceUse" (
    "owner" TEXT COLLATE "C" NOT NULL,
    "slot" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "PieceUse_pkey" PRIMARY KEY ("owner","slot","hash")
);

CREATE TABLE "NamedSchedule" (
    "dagKey" INTEGER NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "timetable" TEXT COLLATE "C" NOT NULL,
    "params" TEXT COLLATE "C" NOT NULL,
    "keyParams" TEXT COLLATE "C",
    "paused" BOOLEAN NOT NULL,
    "lastIntervalStart" TIMESTAMP(3),
    "lastIntervalEnd" TIMESTAMP(3),
    "nextRunAt" TIMESTAMP(3),
    "waitsFor" TEXT COLLATE "C" NOT NULL,
    "scheduledSince" TIMESTAMP(3) NOT NULL,
    "activeSince" TIMESTAMP(3) NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "NamedSchedule_pkey" PRIMARY KEY ("dagKey","id")
);

CREATE TABLE "BackfillRun" (
    "backfillId" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "state" "RunState" NOT NULL,

    CONSTRAINT "BackfillRun_pkey" PRIMARY KEY ("backfillId","runId")
);

CREATE TABLE "Message" (
    "id" TEXT COLLATE "C" NOT NULL,
    "dagKey" INTEGER NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "key" TEXT COLLATE "C" NOT NULL,
    "payload" TEXT COLLATE "C" NOT NULL,
    "unparsed" BOOLEAN,
    "idempotencyKey" TEXT COLLATE "C",
    "state" "MessageState" NOT NULL,
    "address" TEXT COLLATE "C",
    "expiresAt" TIMESTAMP(3),
    "runId" TEXT COLLATE "C",
    "taskId" TEXT COLLATE "C",
    "error" TEXT COLLATE "C",
    "sentBy" TEXT COLLATE "C" NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "endedAt" TIMESTAMP(3),

    CONSTRAINT "Message_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "MessageWait" (
    "id" TEXT COLLATE "C" NOT NULL,
    "address" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "taskId" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "MessageWait_pkey" PRIMARY KEY ("id","address")
);

CREATE INDEX "RunKey_runId_idx" ON "RunKey"("runId");

CREATE INDEX "PieceUse_hash_idx" ON "PieceUse"("hash");

CREATE INDEX "NamedSchedule_dagKey_waitsFor_nextRunAt_idx" ON "NamedSchedule"("dagKey", "waitsFor", "nextRunAt") WHERE ("nextRunAt" IS NOT NULL);

CREATE INDEX "Message_address_id_idx" ON "Message"("address", "id") WHERE ("address" IS NOT NULL);

CREATE INDEX "Message_expiresAt_idx" ON "Message"("expiresAt") WHERE ("expiresAt" IS NOT NULL);

CREATE INDEX "Message_dagKey_id_idx" ON "Message"("dagKey", "id");

CREATE INDEX "Message_state_id_idx" ON "Message"("state", "id");

CREATE UNIQUE INDEX "Message_dagKey_idempotencyKey_key" ON "Message"("dagKey", "idempotencyKey") WHERE ("idempotencyKey" IS NOT NULL);

CREATE INDEX "MessageWait_address_id_idx" ON "MessageWait"("address", "id");

CREATE INDEX "AssetEvent_asset_intervalStart_idx" ON "AssetEvent"("asset", "intervalStart");

CREATE INDEX "AuditEntry_subject_id_idx" ON "AuditEntry"("subject", "id") WHERE ("subject" IS NOT NULL);

CREATE INDEX "DagVersion_code_idx" ON "DagVersion"("code");

CREATE INDEX "LogChunk_outputs_idx" ON "LogChunk"("runId", "taskId", "mapIndex", "attempt", "part", "seq") WHERE ("outputs" IS NOT NULL);

CREATE INDEX "Run_debounceKey_idx" ON "Run"("debounceKey") WHERE ("debounceKey" IS NOT NULL);

CREATE INDEX "Run_dagKey_holdsSlot_idx" ON "Run"("dagKey", "holdsSlot") WHERE ("holdsSlot" IS NOT NULL);

CREATE INDEX "Run_dagKey_heldKey_idx" ON "Run"("dagKey", "heldKey") WHERE ("heldKey" IS NOT NULL);

CREATE INDEX "Run_dagKey_queueKey_queueRank_logicalDate_id_idx" ON "Run"("dagKey", "queueKey", "queueRank", "logicalDate", "id") WHERE ("queueKey" IS NOT NULL);

CREATE INDEX "Run_dagKey_unparsed_id_idx" ON "Run"("dagKey", "unparsed", "id") WHERE ("unparsed" IS NOT NULL);

CREATE INDEX "Run_quarantine_idx" ON "Run"("quarantine") WHERE ("quarantine" IS NOT NULL);

CREATE INDEX "Run_dagKey_scheduleId_logicalDate_id_idx" ON "Run"("dagKey", "scheduleId", "logicalDate", "id") WHERE ("scheduleId" IS NOT NULL);

INSERT INTO "BackfillRun" SELECT "backfillId", "id", "state" FROM "Run" WHERE "backfillId" IS NOT NULL;

UPDATE "Run" SET "queueRank" = 0 WHERE "queueKey" IS NOT NULL;
