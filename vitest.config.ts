import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/services/**", "test/browser/**", "test/package/**", "test/airflow/**"],
    // The operators follow a machine's proxy, even to loopback.
    env: { no_proxy: "*" },
    globalSetup: ["test/support/global-setup.ts"],
    maxWorkers: Math.min(4, availableParallelism()),
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests run the built package as users get it, so that child processes load the same code.
    server: { deps: { external: [/\/dist\//] } },
  },
});
