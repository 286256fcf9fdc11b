import { defineConfig } from "vitest/config";
import services from "../vitest.config.js";

export default defineConfig({
  test: {
    ...services.test,
    include: ["test/services/warehouses/*.test.ts"],
    exclude: [],
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});
