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
ALTER TABLE "DagVersion" ADD COLUMN "timesOutWaits" BOOLEAN;

ALTER TABLE "Run" ADD COLUMN "concurrencyKey" TEXT;
ALTER TABLE "Run" ADD COLUMN "givenParams" TEXT;
ALTER TABLE "Run" ADD COLUMN "partial" BOOLEAN;
ALTER TABLE "Run" ADD COLUMN "quarantine" TEXT;
ALTER TABLE "Run" ADD COLUMN "restartedAt" DATETIME;
ALTER TABLE "Run" ADD COLUMN "revivedParams" TEXT;
ALTER TABLE "Run" ADD COLUMN "unparsed" BOOLEAN;

ALTER TABLE "TaskInstance" ADD COLUMN "deferral" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "item" TEXT;
ALTER TABLE "TaskInstance" ADD COLUMN "markedBy" TEXT;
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

CREATE TABLE "BackfillRun" (
    "backfillId" TEXT NOT NULL,
    "runId" TEXT NOT NULL,
    "state" TEXT NOT NULL,

    PRIMARY KEY ("backfillId", "runId")
);

CREATE INDEX "PieceUse_hash_idx" ON "PieceUse"("hash");

CREATE INDEX "AuditEntry_subject_id_idx" ON "AuditEntry"("subject", "id") WHERE "subject" IS NOT NULL;

CREATE INDEX "DagVersion_code_idx" ON "DagVersion"("code");

CREATE INDEX "Run_dagKey_unparsed_id_idx" ON "Run"("dagKey", "unparsed", "id") WHERE "unparsed" IS NOT NULL;

CREATE INDEX "Run_quarantine_idx" ON "Run"("quarantine") WHERE "quarantine" IS NOT NULL;

INSERT INTO "BackfillRun" SELECT "backfillId", "id", "state" FROM "Run" WHERE "backfillId" IS NOT NULL;
