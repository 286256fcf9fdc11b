import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished, vi } from "vitest";
import { liveMembers } from "#src/operators/process-tree.js";

const CLI = fileURLToPath(new URL("../../dist/src/cli/main.js", import.meta.url));

/** Waits until `check` passes. */
export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 40_000, interval: 25 });

export const isGroupAlive = (group: number) => liveMembers(group).length > 0;

/** A zombie does not count. */
export function isRunning(pid: string | number) {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(Number(pid))], { encoding: "utf8" });
  if (error || !(Number(pid) > 0)) throw new Error(`Cannot look for the process "${pid}".`, { cause: error });
  return /^\s*[^Z\s]/.test(stdout);
}

/** The source of a file with one DAG, whose one task `t` has these options and whose result is the task's. */
export function dagFile(id: string, task: string, imports = "") {
  return `import { dag } from "dagwire"; ${imports}
    export default dag("${id}", {}, (d) => d.task("t", { ${task} }));`;
}

export type Project = ReturnType<typeof createProject>;

/** A user's project outside this checkout, with no package.json and no node_modules. */
export function createProject(files: Record<string, string> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "dagwire-project-")));
  const dags = join(root, "dags");
  mkdirSync(dags);
  const project = {
    root,
    dags,
    /** Names are relative to the dags folder. */
    write(name: string, text: string) {
      mkdirSync(dirname(join(dags, name)), { recursive: true });
      writeFileSync(join(dags, name), text);
    },
    delete: (name: string) => rmSync(join(dags, name)),
    /** The lines that tasks have appended to a file in the project's root. */
    lines: (name: string) =>
      existsSync(join(root, name)) ? readFileSync(join(root, name), "utf8").split("\n").slice(0, -1) : [],
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
  for (const [name, text] of Object.entries(files)) project.write(name, text);
  return project;
}

/** A project that is removed when the test ends. */
export function testProject(files?: Record<string, string>) {
  const project = createProject(files);
  onTestFinished(project.remove);
  return project;
}

export type Command = ReturnType<typeof spawnCommand>;

export function spawnCommand(project: Project, args: string[], env: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("DAGWIRE_"));
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd: project.root,
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const command = {
    output: "",
    exited: once(child, "exit").then(([code]) => code as number | null),
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    printed: (pattern: RegExp) =>
      eventually(() => {
        const match = pattern.exec(command.output);
        if (match) return match;
        throw new Error(`${pattern} is not in: ${command.output}`);
      }),
    kill() {
      child.kill("SIGKILL");
      return command.exited;
    },
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      command.output += text;
    });
  }
  return command;
}

/** A command that is killed when the test ends. */
export function testCommand(...args: Parameters<typeof spawnCommand>) {
  const command = spawnCommand(...args);
  onTestFinished(async () => void (await command.kill()));
  return command;
}
