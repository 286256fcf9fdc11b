import { defineConfig } from "vitest/config";
import { python } from "./support/python.js";

export default defineConfig({
  test: {
    include: ["test/airflow/*.test.ts"],
    env: { no_proxy: "*", DAGWIRE_PYTHON: python },
    globalSetup: ["test/support/global-setup.ts"],
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 240_000,
    expect: { poll: { timeout: 60_000 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
