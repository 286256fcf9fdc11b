import { readFileSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { expectOwnDagToRun, install, MODULE_TYPES } from "./own-project.js";
import { run, scratchFolder, snapshot, startIn, writeFiles } from "./support.js";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const at = scratchFolder();

beforeAll(async () => {
  await snapshot(at("source"));
  symlinkSync(resolve("node_modules"), at("source/node_modules"));
  await run(at("source"), ["npm", "pack", "--pack-destination", at(".")]);
  await install(at("packed"), at(`dagwire-${version}.tgz`));
});

test.each(MODULE_TYPES)("installed from npm pack, it runs a %s project's own DAG", (type) =>
  expectOwnDagToRun(at("packed"), type),
);

test("a driver that is installed after a task has missed it is found without a restart", async () => {
  const project = at("packed");
  writeFiles(project, {
    "dags/bucket.ts": `
      import { dag } from "dagwire";
      import { s3Hook } from "dagwire/hooks";

      export default dag("bucket", {}, (d) => d.task("open", { run: async (_, context) => Boolean(await s3Hook(context)) }));`,
    "open.mjs": `
      import { createClient } from "dagwire";

      const client = createClient();
      await client.connections.set("aws_default", { type: "aws", login: "key", password: "secret", extra: { endpoint_url: "http://127.0.0.1:1" } });
      const run = await client.runs.wait(await client.runs.trigger("bucket"));
      console.log(run.state, JSON.stringify(await client.tasks.get({ runId: run.id, taskId: "open" })));`,
  });
  const server = await startIn(project);
  const open = () => run(project, ["node", "open.mjs"], server);
  const [command] = /npm install [\w@/-]+/.exec(await open());
  await run(project, command.split(" "));
  expect(await open()).toMatch(/^SUCCESS/);
});

test("the project that init makes installs, type-checks and runs", async () => {
  await run(at("packed"), ["npx", "--no", "dagwire", "init", at("fresh")]);
  await run(at("fresh"), ["npm", "install"]);
  expect(await run(at("fresh"), ["npm", "run", "check"])).toContain("1 DAG, 0 errors.");
  expect(await run(at("fresh"), ["npx", "--no", "dagwire", "run", "dags/hello.ts"])).toContain('{"total":6}');
});
