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
ADD COLUMN     "timesOutWaits" BOOLEAN;

ALTER TABLE "Run" ADD COLUMN     "concurrencyKey" TEXT COLLATE "C",
ADD COLUMN     "givenParams" TEXT COLLATE "C",
ADD COLUMN     "partial" BOOLEAN,
ADD COLUMN     "quarantine" TEXT COLLATE "C",
ADD COLUMN     "restartedAt" TIMESTAMP(3),
ADD COLUMN     "revivedParams" TEXT COLLATE "C",
ADD COLUMN     "unparsed" BOOLEAN;

ALTER TABLE "TaskInstance" ADD COLUMN     "deferral" TEXT COLLATE "C",
ADD COLUMN     "item" TEXT COLLATE "C",
ADD COLUMN     "markedBy" TEXT COLLATE "C",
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

CREATE TABLE "BackfillRun" (
    "backfillId" TEXT COLLATE "C" NOT NULL,
    "runId" TEXT COLLATE "C" NOT NULL,
    "state" "RunState" NOT NULL,

    CONSTRAINT "BackfillRun_pkey" PRIMARY KEY ("backfillId","runId")
);

CREATE INDEX "PieceUse_hash_idx" ON "PieceUse"("hash");

CREATE INDEX "AuditEntry_subject_id_idx" ON "AuditEntry"("subject", "id") WHERE ("subject" IS NOT NULL);

CREATE INDEX "DagVersion_code_idx" ON "DagVersion"("code");

CREATE INDEX "Run_dagKey_unparsed_id_idx" ON "Run"("dagKey", "unparsed", "id") WHERE ("unparsed" IS NOT NULL);

CREATE INDEX "Run_quarantine_idx" ON "Run"("quarantine") WHERE ("quarantine" IS NOT NULL);

INSERT INTO "BackfillRun" SELECT "backfillId", "id", "state" FROM "Run" WHERE "backfillId" IS NOT NULL;
