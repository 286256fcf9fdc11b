// dagwire-sdk where services use it: bundled, in a CommonJS project, and beside the full package.
import { rmSync, symlinkSync } from "node:fs";
import { resolve } from "node:path";
import { startServer } from "dagwire/server";
import { build } from "esbuild";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { MODULE_TYPES } from "./own-project.js";
import { packSdk, run, scratchFolder, writeFiles } from "./support.js";

const at = scratchFolder();
const TSC = [resolve("node_modules/.bin/tsc"), "--strict", "--module", "node16", "--target", "es2022"];
const NODE_TYPES = ["--types", "node", "--typeRoots", resolve("node_modules/@types")];

const FILES = {
  "package.json": "{}",
  "hello.ts": `
    import { dag } from "dagwire-sdk";

    export const hello = dag("hello", {}, (d) => d.task("year", { run: (_, { logicalDate }) => logicalDate.year }));`,
  "service.ts": `
    import { startWorker } from "dagwire-sdk";
    import { createClient } from "dagwire-sdk/client";
    import { hello } from "./hello.js";

    void startWorker({ dags: [hello] }).then(async (worker) => {
      const client = createClient();
      const { result } = await client.runs.wait(await client.runs.trigger(hello, { logicalDate: "2024-03-01T00:00:00Z" }));
      console.log(JSON.stringify(result));
      await worker.stop();
    });`,
  "unit.ts": `
    import { dag as otherDag } from "dagwire";
    import { runDag } from "dagwire/testing";
    import { bash } from "dagwire-sdk/operators";
    import { hello } from "./hello.js";

    const parent = otherDag("parent", {}, (d) => {
      const year = d.subDag("child", { dag: hello });
      return d.task("echo", { inputs: { year }, run: bash("echo {{ inputs.year }}") });
    });
    void Promise.all([runDag(hello, { logicalDate: "2024-03-01" }), runDag(parent, { logicalDate: "2025-03-01" })]).then(
      ([first, second]) => {
        const results: [number | undefined, string | undefined] = [first.result, second.result];
        console.log(JSON.stringify(results));
      },
    );`,
};

beforeAll(async () => {
  writeFiles(at("service"), FILES);
  await run(at("service"), ["npm", "install", await packSdk(at("sdk"))]);
});

test.each(["esm", "cjs"])("a service that is bundled as %s hosts and triggers a DAG", async (format) => {
  const outfile = at(`bundle/service.${format === "esm" ? "mjs" : "cjs"}`);
  await build({ entryPoints: [at("service/service.ts")], bundle: true, platform: "node", format, outfile });
  const server = await startServer({ port: 0, data: at(`data-${format}`), databaseUrl: "", logLevel: "error" });
  onTestFinished(() => server.stop());
  const env = { DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
  expect(await run(at("bundle"), ["node", outfile], env)).toBe("2024\n");
});

test("the client's bundle for a browser holds nothing of Node's", async () => {
  const stdin = { contents: 'export * from "dagwire-sdk/client";', resolveDir: at("service") };
  const { outputFiles } = await build({ stdin, bundle: true, platform: "browser", write: false });
  expect(outputFiles[0].text).toContain("graphql-transport-ws");
  expect(outputFiles[0].text).not.toContain("getBuiltinModule");
});

test.each(MODULE_TYPES)("a %s project under node16 compiles, and passes its DAG to runDag", async (type) => {
  writeFiles(at("service"), { "package.json": JSON.stringify({ type }) });
  await run(at("service"), [...TSC, ...NODE_TYPES, "--noEmit", "service.ts"]);

  symlinkSync(resolve("."), at("service/node_modules/dagwire"));
  onTestFinished(() => rmSync(at("service/node_modules/dagwire")));
  await run(at("service"), [...TSC, ...NODE_TYPES, "--skipLibCheck", "--outDir", type, "unit.ts"]);
  expect(await run(at("service"), ["node", `${type}/unit.js`])).toBe('[2024,"2025"]\n');
});
