import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startTestServer } from "../support/server.js";
import { dagwire, folderWith } from "./support.js";

function projectWith(files) {
  const folder = folderWith(files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("."), join(folder, "node_modules/dagwire"));
  return folder;
}

const dagFile = (id, options = "{}", body = "() => 1") =>
  `import { dag } from "dagwire";\nexport default dag("${id}", ${options}, (d) => d.task("work", { run: ${body} }));`;

test("--help lists the commands", async () => {
  const { code, stdout } = await dagwire(["--help"]);
  expect(code).toBe(0);
  for (const name of ["start", "server", "worker", "init", "run", "runs", "db"])
    expect(stdout).toContain(`\n  ${name} `);
});

test("init scaffolds a project that runs, and keeps what was there", async () => {
  const manifest = '{"dependencies": {"dagwire": "git+https://example.com/dagwire.git"}}';
  const cwd = projectWith({ "package.json": manifest, ".gitignore": "dist" });
  const steps = (await dagwire(["init"], { cwd })).stdout;
  expect(steps).not.toContain("npm install dagwire");
  expect(steps).toContain("npm install zod");
  expect(readFileSync(join(cwd, "package.json"), "utf8")).toBe(manifest);
  expect(existsSync(join(cwd, "vendor"))).toBe(false);
  expect(readFileSync(join(cwd, ".gitignore"), "utf8")).toBe("dist\n.dagwire\n");

  const { code, stdout } = await dagwire(["run", "dags/hello.ts", "--logical-date", "2026-03-01"], { cwd });
  expect(stdout).toMatch(/The total on 2026-03-01 is 6[\s\S]*Result: +\{"total":6\}/);
  expect(code).toBe(0);
});

test("init gives a project that lacks Dagwire its own copy, and names no path outside it", async () => {
  const cwd = folderWith({ "old/package.json": "{}" });
  await dagwire(["init", "new"], { cwd });
  const { dagwire: source } = JSON.parse(readFileSync(join(cwd, "new/package.json"), "utf8")).dependencies;
  expect(source).toMatch(/^file:vendor\//);
  const members = execFileSync("tar", ["-tzf", join(cwd, "new", source.slice("file:".length))], { encoding: "utf8" });
  expect(members).toMatch(/^[^/]+\/dist\/src\/cli\/main\.js$/m);
  expect((await dagwire(["init", "old"], { cwd })).stdout).toContain(`npm install dagwire@${source}`);
});

test("run passes an approval that is mocked", async () => {
  const source =
    'import { dag } from "dagwire"; export default dag("a", {}, (d) => d.approval("ok", { prompt: "Go?" }));';
  const cwd = projectWith({ "a.ts": source });
  const { code, stdout } = await dagwire(["run", "a.ts", "--json", "--mock", "ok=7"], { cwd });
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, result: { answer: 7 } });
});

test.each([
  ["check dags/a.ts", "dags/a.ts is a file. Name the dags folder, such as dags."],
  ["run dags", "dags is not a file"],
])("`%s` is told apart from a missing path", async (line, words) => {
  const cwd = folderWith({ "dags/a.ts": "" });
  expect(await dagwire(line.split(" "), { cwd })).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});

test("check names each file that is wrong", async () => {
  const cwd = projectWith({
    "dags/good.ts": dagFile("good"),
    "dags/cron.ts": dagFile("cron", '{ schedule: "61 * * * *" }'),
    "dags/syntax.ts": "export default dag(",
  });
  const { code, stdout } = await dagwire(["check", "--json"], { cwd });
  const { dags, errors } = JSON.parse(stdout);
  expect(dags).toEqual([{ id: "good", file: "good.ts", tasks: 1 }]);
  expect(errors.map(({ file }) => file).sort()).toEqual(["cron.ts", "syntax.ts"]);
  expect(code).toBe(1);
});

test("run skips retry delays, keeps tasks' output out of its JSON, and exits with the outcome", async () => {
  const body = '() => { console.log("noise"); setInterval(() => {}, 1000); throw new Error("no luck"); }';
  const cwd = projectWith({ "fail.ts": dagFile("fail", '{ defaultArgs: { retries: 1, retryDelay: "1h" } }', body) });
  const { code, stdout, stderr } = await dagwire(["run", "fail.ts", "--json"], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ state: "FAILED", tasks: { work: { state: "FAILED" } } });
  expect(stderr).toMatch(/noise[\s\S]*noise/);
  expect(code).toBe(1);
});

test("generate writes the same types from a server as from a folder, and --check tolerates only line ends", async () => {
  const server = await startTestServer({ dags: Object.values(await import("../client/fixtures/dags/shapes.js")) });
  onTestFinished(() => server.stop());
  const out = join(folderWith(), "types/dags.ts");
  const generate = (...flags) => dagwire(["generate", "--out", out, "--data", server.data, ...flags]);

  await generate();
  const types = readFileSync(out, "utf8");
  expect(types).toBe(readFileSync("test/client/fixtures/dags.generated.ts", "utf8"));
  writeFileSync(out, `\uFEFF${types.replaceAll("\n", "\r\n")}`);
  expect((await generate("--check")).code).toBe(0);
  writeFileSync(out, types.replace("threshold", "limit"));
  expect(await generate("--check")).toMatchObject({ code: 1, stderr: expect.stringContaining("out of date") });
});
