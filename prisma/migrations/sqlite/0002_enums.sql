-- SQLite keeps enums as text.
DROP INDEX "Run_dagKey_lane_logicalDate_id_idx";
ALTER TABLE "Run" RENAME COLUMN "lane" TO "queueKey";
CREATE INDEX "Run_dagKey_queueKey_logicalDate_id_idx" ON "Run"("dagKey", "queueKey", "logicalDate", "id") WHERE "queueKey" IS NOT NULL;
