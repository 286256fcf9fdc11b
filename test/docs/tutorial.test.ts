import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cleanEnv, dagwire, folderWith, MAIN } from "../cli/support.js";
import { startTestServer } from "../support/server.js";

const DAG_FILE = "dags/billing.ts";
const PATIENTLY = { timeout: 30_000, interval: 200 };

/** The quoted lines, in their order, with any others between them and columns of any width. */
function patternOf(quoted) {
  const lines = quoted.split("\n").filter(Boolean);
  const literal = (line) => line.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const patterns = lines.map((line) => `^ *${literal(line).replace(/ +/g, " +").replaceAll("…", ".*")}$`);
  return new RegExp(patterns.join("[^]*"), "m");
}

/** Does what the tutorial's blocks say, by their language. */
function reader() {
  let cwd = join(folderWith({ "clone/.keep": "" }), "clone");
  let printed = "";
  let history = "";
  let version = 0;
  const hear = (text) => {
    printed += text;
    history += text;
  };

  // test/package installs the project that `init` makes from the registry. Here it borrows this checkout's packages.
  function install() {
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(resolve("."), join(cwd, "node_modules/dagwire"));
    symlinkSync(resolve("node_modules/zod"), join(cwd, "node_modules/zod"));
  }

  async function start() {
    const child = spawn(process.execPath, [MAIN, "start", "--port", "0"], { cwd, env: cleanEnv });
    const closed = once(child, "close");
    onTestFinished(async () => {
      child.kill("SIGINT");
      expect(await closed).toEqual([0, null]);
    });
    for (const stream of [child.stdout, child.stderr]) stream.on("data", hear);
    await vi.waitFor(() => expect(printed).toContain("Console"), PATIENTLY);
  }

  async function type(line) {
    if (line === "npm run setup") return;
    if (line === "npm install") return install();
    if (line === "npx dagwire start") return start();
    if (line.startsWith("cd ")) {
      cwd = resolve(cwd, line.slice(3));
      return;
    }
    const command = line
      .replace("npx dagwire", '"$0" "$1"')
      .replace(" RUN", () => ` ${/Triggered run (\w+)/.exec(history)[1]}`)
      .replace(" PLAN", () => ` ${/--plan (\w+)/.exec(history)[1]}`);
    const { failed, output } = await new Promise((done) =>
      execFile("sh", ["-c", `${command} 2>&1`, process.execPath, MAIN], { cwd, env: cleanEnv }, (error, output) =>
        done({ failed: error !== null, output }),
      ),
    );
    hear(output);
    expect(failed, `${line}\n${output}`).toBe(/^State: +FAILED/m.test(output));
  }

  async function save(text) {
    writeFileSync(join(cwd, DAG_FILE), text);
    version += 1;
    await vi.waitFor(async () => {
      const { stdout } = await dagwire(["dags", "show", "billing", "--json"], { cwd });
      expect(JSON.parse(stdout).version.number).toBe(version);
    }, PATIENTLY);
  }

  return {
    async sh(lines) {
      printed = "";
      for (const line of lines.trim().split("\n")) await type(line);
    },
    text: (quoted) => expect(printed).toMatch(patternOf(quoted)),
    ts: save,
    diff(change) {
      const [before, after] = change.split("\n").map((line) => line.slice(1));
      return save(readFileSync(join(cwd, DAG_FILE), "utf8").replace(before, after));
    },
    history: () => history,
  };
}

test("a reader who follows the tutorial sees what it shows, and repairs the run", async () => {
  const follow = reader();
  const blocks = readFileSync("docs/tutorial.md", "utf8").matchAll(/^```(\w+).*\n([\s\S]*?)^```/gm);
  for (const [, language, text] of blocks) await follow[language](text);

  expect(follow.history()).toContain('{"total":1525}');
  const tasks = "TASK STATE ATTEMPT …\ncharge[0] SUCCESS 1 …\ncharge[1] SUCCESS 2 …\ncharge[2] SUCCESS 1 …";
  await follow.sh("npx dagwire tasks list RUN");
  follow.text(tasks);
}, 120_000);

test("a reader who saves a typo is told that the file failed to load", async () => {
  const dags = folderWith({ "billing.ts": "export default dag(" });
  const server = await startTestServer({ dags });
  onTestFinished(() => server.stop());

  for (const line of ["dags list", "runs trigger billing"]) {
    const { stderr } = await dagwire([...line.split(" "), "--data", server.data]);
    expect(stderr).toContain("billing.ts failed to load. See `dagwire dags errors`.");
  }
});
