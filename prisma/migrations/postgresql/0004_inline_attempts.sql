ALTER TABLE "TaskInstance" ADD COLUMN     "attemptInline" BOOLEAN;
