import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, onTestFinished, vi } from "vitest";

// As in a user's shell: nothing of this checkout, or of the npm script that runs the tests, is in the environment.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(DAGWIRE_|NODE_(ENV|PATH)|npm_(package|lifecycle|config_local))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(":")
    .filter((folder) => !folder.includes("node_modules"))
    .join(":"),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_fund: "false",
};

export const TSC = [resolve("node_modules/.bin/tsc"), "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"];

/** Gives paths in a folder outside the checkout, which is removed after the file's tests. */
export function scratchFolder() {
  const root = mkdtempSync(join(tmpdir(), "dagwire-package-"));
  afterAll(() => rmSync(root, { recursive: true, force: true }));
  return (path) => join(root, path);
}

/** Runs a program from the PATH, and gives what it printed. */
export async function run(cwd, [program, ...args], moreEnv = {}) {
  const options = { cwd, env: { ...env, ...moreEnv }, timeout: 840_000 };
  const { stdout } = await promisify(execFile)(program, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

export function writeFiles(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** Commits the working tree to a new repository, so that packing builds there and leaves this checkout alone. */
export async function snapshot(folder) {
  const files = (await run(".", ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])).split("\0");
  for (const file of files.filter(existsSync)) cpSync(file, join(folder, file));
  await run(folder, ["git", "init", "--quiet"]);
  await run(folder, ["git", "add", "--all"]);
  await run(folder, [
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--quiet",
    "--no-gpg-sign",
    "-m",
    "Snapshot",
  ]);
}

/** Packs a copy of dagwire-sdk in this folder, and gives the tarball's path. */
export async function packSdk(folder) {
  for (const path of ["sdk", "scripts", "tsconfig.json", "package.json"])
    cpSync(path, join(folder, path), { recursive: true });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  return join(folder, "sdk", (await run(join(folder, "sdk"), ["npm", "pack", "--silent"])).trim());
}

/** Runs `npx dagwire start` in a project until the test ends, and gives the environment that reaches it. */
export async function startIn(project) {
  const child = spawn("npx", ["--no", "dagwire", "start", "--port", "0"], { cwd: project, env, detached: true });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  onTestFinished(async () => {
    if (child.exitCode === null) process.kill(-child.pid, "SIGTERM");
    await closed;
  });
  const setting = (name) => readFileSync(join(project, ".dagwire", name), "utf8").trim();
  await vi.waitFor(
    async () => {
      expect(existsSync(join(project, ".dagwire/url")), output).toBe(true);
      expect((await fetch(`${setting("url")}/readyz`)).status, output).toBe(200);
    },
    { timeout: 60_000, interval: 100 },
  );
  return { DAGWIRE_URL: setting("url"), DAGWIRE_TOKEN: setting("admin-token") };
}
