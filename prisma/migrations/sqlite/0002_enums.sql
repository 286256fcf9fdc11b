-- SQLite keeps enums as text.
DROP INDEX "Run_dagKey_lane_logicalDate_id_idx";
ALTER TABLE "Run" RENAME COLUMN "lane" TO "queueKey";
