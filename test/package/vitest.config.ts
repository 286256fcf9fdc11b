import { defineConfig } from "vitest/config";

// These tests build, pack and install the packages, which takes minutes and needs the npm registry.
export default defineConfig({
  test: {
    include: ["test/package/*.test.ts"],
    testTimeout: 300_000,
    hookTimeout: 900_000,
    maxWorkers: 2,
    server: { deps: { external: [/\/dist\//] } },
  },
});
