import { defineConfig } from "vitest/config";

// These tests drive the built console in Chromium and Firefox, so `npm run build` comes first.
export default defineConfig({
  test: {
    include: ["test/browser/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    expect: { poll: { timeout: 30_000 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
