import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { importDags, loadFolder } from "#src/runner/index.js";
import { dagFile, testProject } from "./project.js";

const simple = (id: string, imports = "") => dagFile(id, "run: () => 1", imports);

async function load(dags: string) {
  const { definitions, importErrors } = await loadFolder(dags);
  return {
    files: Object.fromEntries(definitions.map(({ manifest, file }) => [manifest.id, file])),
    errors: Object.fromEntries(importErrors.map(({ file, message }) => [file, message])),
  };
}

describe("loading a folder", () => {
  it("takes every kind of source file, export and helper", async () => {
    const { dags } = testProject({
      "a.ts": simple("ts", 'import { Kind } from "./lib/kinds.js"; if (Kind.A !== 0) throw 1;'),
      "b.js": simple("js", 'import common from "./lib/common.cjs"; if (common.n !== 3) throw 1;'),
      "c.mts": simple("mts", 'import data from "./lib/data.json" with { type: "json" }; if (data.n !== 3) throw 1;'),
      "deep/er/d.mjs": simple("mjs", 'import { n } from "../../../outside"; await Promise.resolve(n.toFixed());'),
      "é f#.ts": `\uFEFF${simple("windows").replaceAll("\n", "\r\n")}`,
      "many.ts": `import { dag } from "dagwire";
        const make = (id: string) => dag(id, {}, (d) => { d.task("t"); });
        export const named = make("named"), list = [make("one"), [make("two")]];
        export default dag("parent", {}, (d) => { d.subDag("s", { dag: make("child") }); });`,
      "index.ts": 'export { default as again } from "./a.js"; export * from "./many.js";',
      "e.cjs": 'module.exports = require("dagwire").dag("cjs", {}, (d) => d.task("t"));',
      "f.cts": simple("cts"),
      "keyed.ts": `import { dag } from "dagwire";
        export const byRegion = { eu: [dag("keyed", {}, () => {})], get lazy() { throw 1; } };`,
      "lib/private.ts": `import { dag } from "dagwire";
        const child = dag("private", {}, () => {});
        export const addChild = (d) => d.subDag("s", { dag: child });`,
      "alias.ts": simple("alias", 'import { n } from "@/outside"; n.toFixed();'),
      "cycle.ts": simple("cycle", 'import { back } from "./lib/back.js"; export const forth = 1; back();'),
      "lib/back.ts": 'import { forth } from "../cycle.js"; export function back() { return () => forth; }',
      "lib/kinds.ts": "export enum Kind { A }",
      "lib/common.cjs": 'module.exports = { n: require("./data.json").n, os: require("node:os") };',
      "lib/data.json": '\uFEFF{"n": 3}',
      "../outside.ts": "export const n: number = 1;",
      "../tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./*"]}}}',
      "a.test.ts": "throw 1",
      "types.d.ts": "throw 1",
      ".hidden/x.ts": "throw 1",
      "node_modules/x/index.js": "throw 1",
    });
    symlinkSync(dags, join(dags, "deep/circle"));
    expect(await load(dags)).toEqual({
      errors: {},
      files: {
        ts: "a.ts",
        js: "b.js",
        mts: "c.mts",
        mjs: "deep/er/d.mjs",
        windows: "é f#.ts",
        cjs: "e.cjs",
        cts: "f.cts",
        keyed: "keyed.ts",
        alias: "alias.ts",
        cycle: "cycle.ts",
        ...Object.fromEntries(["named", "one", "two", "parent", "child"].map((id) => [id, "many.ts"])),
      },
    });
  });

  it("gives a relative import the file that it means, among several of a name", async () => {
    const meant = {
      "both.js": "both.ts",
      both: "both.ts",
      "only.js": "only.js",
      "a.b": "a.b.ts",
      m: "m.mjs",
      in: "in.ts",
      dir: "dir/index.ts",
    };
    const files = [...Object.values(meant), "both.js", "m.ts", "in/index.ts"];
    const imports = Object.entries(meant).map(
      ([specifier, file], index) =>
        `import n${index} from "../lib/${specifier}"; if (n${index} !== "${file}") throw n${index};`,
    );
    const { dags } = testProject({
      "a.ts": simple("a", imports.join("\n")),
      ...Object.fromEntries(files.map((file) => [`../lib/${file}`, `export default "${file}";`])),
    });
    expect(await load(dags)).toEqual({ errors: {}, files: { a: "a.ts" } });
  });

  it("names the fault of each broken file, and loads the others", async () => {
    const { dags } = testProject({
      "a-exits-later.ts": "setTimeout(() => process.exit(9), 200);",
      "b-slow.ts": simple("slow", "await new Promise((resolve) => setTimeout(resolve, 400));"),
      "exits.ts": 'console.log("leaving"); process.exit(3);',
      "good.ts": simple("good"),
      "good2.ts": simple("good"),
      "missing.ts": 'import "./nowhere.js";',
      "package.ts": 'import "not-installed";',
      "rejects.ts": 'Promise.reject(new Error("unheard"));',
      "syntax.ts": "\n\nconst = ;",
      "throws.ts": '\nthrow new RangeError("too far");',
    });
    expect(await load(dags)).toEqual({
      files: { good: "good.ts", slow: "b-slow.ts" },
      errors: {
        "exits.ts": expect.stringMatching(/exited with code 3.*leaving/s),
        "good2.ts": expect.stringContaining('"good" is used in both good.ts and good2.ts'),
        "missing.ts": expect.stringContaining('Cannot find "./nowhere.js"'),
        "package.ts": expect.stringMatching(/"not-installed".*Install/),
        "rejects.ts": expect.stringContaining("unheard"),
        "syntax.ts": expect.stringMatching(/^Syntax error at .*syntax.ts:3.*$/),
        "throws.ts": expect.stringMatching(/^RangeError: too far\n.*throws.ts:2$/),
      },
    });
  });

  it("explains a file that would otherwise be passed over, or misread", async () => {
    const { dags } = testProject({
      "etl.ts": simple("etl"),
      "etl copy.ts": simple("etl"),
      "factory.ts": 'import { dag } from "dagwire"; export const make = (id) => dag(id, {}, () => {});',
      "forgotten.ts": simple("forgotten").replace("export default", ""),
      "loop.ts": 'import { make } from "./factory.js"; for (const id of ["eu", "us"]) make(id);',
      "promise.ts": 'import { make } from "./factory.js"; export default Promise.resolve("later").then(make);',
      "side-effect.ts": 'import "./etl.js";',
      "wrong-import.ts": dagFile("wrong", 'run: bash("date")', 'import { bash } from "dagwire";'),
    });
    writeFileSync(join(dags, "latin.ts"), dagFile("latin", 'run: () => "café"'), "latin1");
    writeFileSync(join(dags, "wide.ts"), `\uFEFF${simple("wide")}`, "utf16le");
    expect(await load(dags)).toEqual({
      files: { etl: "etl.ts" },
      errors: {
        "etl copy.ts": expect.stringContaining("etl.ts is in service"),
        "forgotten.ts": expect.stringMatching(/"forgotten", but exports none.*export default/),
        "loop.ts": expect.stringContaining('"eu", but exports none'),
        "promise.ts": expect.stringContaining("It exports a promise"),
        "wrong-import.ts": expect.stringMatching(/does not export bash.*dagwire\/operators/),
        "latin.ts": expect.stringContaining("Save it as UTF-8"),
        "wide.ts": expect.stringContaining("Save it as UTF-8"),
      },
    });
  });

  it("accepts an empty folder, and refuses one that is not there", async () => {
    const { dags } = testProject();
    expect(await load(dags)).toEqual({ files: {}, errors: {} });
    await expect(loadFolder(join(dags, "none"))).rejects.toThrow("There is no dags folder");
  });

  it("loads one file in this process", async () => {
    const { dags } = testProject({ "a.ts": simple("a"), "b.ts": "const = ;", "c.py": "import airflow" });
    await expect(importDags(join(dags, "c.py"))).rejects.toThrow("needs a worker");
    expect((await importDags(join(dags, "a.ts"))).map(({ id }) => id)).toEqual(["a"]);
    await expect(importDags(join(dags, "b.ts"))).rejects.toMatchObject({ code: "INVALID_DAG" });
  });
});
