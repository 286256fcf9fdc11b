import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { promisify } from "node:util";
import { transformSync } from "esbuild";
import { buildSchema, parse, validate } from "graphql";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestServer } from "../support/server.js";

const pages = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? join("docs", name) : [])),
];
const textOf = (page) => readFileSync(page, "utf8");
const prose = (page) => textOf(page).replace(/^```[\s\S]*?^```/gm, "");

function blocks(info) {
  const fence = new RegExp(`^\`\`\`${info}\\n([\\s\\S]*?)^\`\`\``, "gm");
  return pages.flatMap((page) =>
    [...textOf(page).matchAll(fence)].map(([, code], index) => ({
      name: `${page.replace(/\W/g, "-")}-${index + 1}`,
      code,
    })),
  );
}

const examples = blocks("ts run");
const run = promisify(execFile);
// Inside the project, so that "dagwire" and its neighbours resolve as they do for a user.
mkdirSync("test-results", { recursive: true });
const folder = resolve(mkdtempSync("test-results/docs-"));
const CHECK_EXPORTS = `
  import { isDag } from "#sdk/task/dag.js";
  import { checkManifest } from "#src/scheduler/catalog/manifest-check.js";
  for (const value of Object.values(await import(process.argv[2])).flat()) if (isDag(value)) checkManifest(value.manifest);`;
let server: Awaited<ReturnType<typeof startTestServer>>;

beforeAll(async () => {
  for (const { name, code } of examples) {
    writeFileSync(join(folder, `${name}.ts`), code);
    writeFileSync(join(folder, `${name}.js`), transformSync(code, { loader: "ts", target: "node20" }).code);
  }
  writeFileSync(join(folder, "check.js"), CHECK_EXPORTS);
  server = await startTestServer({ dags: "dags" });
});

afterAll(async () => {
  await server?.stop();
  rmSync(folder, { recursive: true, force: true });
});

test("the examples type-check", async () => {
  const compilerOptions = {
    strict: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    noEmit: true,
    skipLibCheck: true,
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions, include: ["*.ts"] }));
  const { stdout } = await run(resolve("node_modules/.bin/tsc"), ["-p", folder]).catch((error) => ({
    stdout: error.stdout || error.message,
  }));
  expect(stdout).toBe("");
});

test.each(examples)("the example $name runs", async ({ name }) => {
  const env = { ...process.env, DAGWIRE_URL: server.url, DAGWIRE_TOKEN: server.token };
  await expect(
    run(process.execPath, ["check.js", `./${name}.js`], { cwd: folder, env, timeout: 50_000 }),
  ).resolves.toBeDefined();
});

const schema = buildSchema(textOf("schema.graphql"));

test.each(blocks("graphql"))("the operation $name fits the schema", ({ code }) => {
  expect(validate(schema, parse(code))).toEqual([]);
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (file) =>
    [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README leads to the manual's index, which lists every page", () => {
  const index = "docs/README.md";
  expect(textOf("README.md")).toContain(`](${index})`);
  const listed = (page) => page === index || textOf(index).includes(`](${relative("docs", page)})`);
  expect(pages.filter((page) => page.startsWith("docs/") && !listed(page))).toEqual([]);
});
