import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { testProject } from "../runner/project.js";

const SCRIPT = fileURLToPath(new URL("../../scripts/check-imports.ts", import.meta.url));

test("the check of imports names each kind of breach, and passes what is allowed", () => {
  const { dags: root } = testProject({
    "sdk/contract/json.ts": `import { readFileSync } from "node:fs";`,
    "src/core/graph.ts": `import type { Json } from "../../sdk/contract/json.js";\nimport "../store/store.js";`,
    "src/store/store.ts": 'import pg from "pg";\nconst sql = `SELECT 1 FROM t`;',
    "src/scheduler/pass/loop.ts": `import type { Run } from "../runs/run.js";`,
    "src/scheduler/runs/run.ts": `import type { Loop } from "../pass/loop.js";`,
    "src/api/sql.ts": "const sql = `SELECT id\n  FROM t`;",
    "src/api/prisma.ts": "const runs = store.reads.run;",
  });
  const { status, stderr } = spawnSync(process.execPath, ["--import", "tsx", SCRIPT, root], { encoding: "utf8" });
  expect(status).toBe(1);
  expect(stderr.trim().split("\n").sort()).toEqual([
    expect.stringMatching(/^A circle of imports: .*loop\.ts.*run\.ts/),
    "sdk/contract/json.ts: imports node:fs, but does no I/O",
    "src/api/prisma.ts: SQL and Prisma calls belong in src/store",
    "src/api/sql.ts: SQL and Prisma calls belong in src/store",
    expect.stringMatching(/^src\/core\/graph.ts: imports src\/store\/store.ts, but src\/core may import only/),
    expect.stringMatching(/^src\/scheduler\/pass\/loop.ts: .* later in the scheduler's order/),
  ]);
});
