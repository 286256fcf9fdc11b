import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dag } from "dagwire";
import { bash } from "dagwire/operators";
import { runDag } from "dagwire/testing";
import { expect, test } from "vitest";
import { folderWith, runOperator } from "./support.js";

test("logs both streams and returns the last line of output", async () => {
  const task = await runOperator(bash("echo one; echo oops >&2; printf 'tw'; printf 'o {{ ds }}\\n\\n'"));
  expect(task).toMatchObject({
    state: "SUCCESS",
    value: "two 2024-02-28",
    rendered: { command: expect.stringContaining("o 2024-02-28") },
  });
  expect(task.log).toContain("one\n");
  expect(task.log).toContain("oops\n");
});

test.each([
  [bash("exit 99"), "SKIPPED", undefined],
  [bash("exit 3", { skipOnExitCode: [3, 4] }), "SKIPPED", undefined],
  [bash("exit 99", { skipOnExitCode: null }), "FAILED", "exited with code 99"],
  [bash("kill -9 $$"), "FAILED", "was ended by SIGKILL"],
  [bash("true", { cwd: "/no/such/folder" }), "FAILED", "/no/such/folder is not a folder"],
  [bash("missing.sh"), "FAILED", "Cannot read the template file missing.sh"],
  [bash("echo {{ nope }}"), "FAILED", 'Cannot render the argument command: "nope" is not defined'],
  [bash("true", { envs: {} } as object), "FAILED", "envs is not a known option"],
])("ends as it should: %#", async (operator, state, message) => {
  const task = await runOperator(operator);
  expect(task.state).toBe(state);
  if (message) expect(task.error?.message).toContain(message);
});

test("works in a throwaway folder, or in the given one with the given environment", async () => {
  const scratch = await runOperator(bash("touch left-over; pwd"));
  expect(scratch.value).toContain("dagwire-");
  expect(existsSync(String(scratch.value))).toBe(false);
  const { folder, file } = folderWith({ "2024-02-28/a": "" });
  const task = await runOperator(bash('echo "$PWD $WHO"', { cwd: "{{ ds }}", env: { WHO: "{{ params.who }}" } }), {
    file,
    params: { who: "o'k" },
  });
  expect(task.value).toBe(`${folder}/2024-02-28 o'k`);
});

test.each([
  ["a clean file", (text: string) => text],
  ["Windows line ends and a byte-order mark", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`],
])("runs a script saved with %s", async (_, saved) => {
  const { file } = folderWith({
    "sh/a.sh": saved("a=café\n{% include 'sh/b.sh' %}\n"),
    "sh/b.sh": saved("\necho $a \\\n{{ ds }}\n"),
  });
  expect(bash("sh/a.sh").spec?.local).toBe(true);
  expect((await runOperator(bash("sh/a.sh"), { file })).value).toBe("café 2024-02-28");
});

test("runs a script as a file, so that it can tell that it is being run", async () => {
  const { file } = folderWith({
    "sh/main.sh": 'set -u; if [[ "$BASH_SOURCE" == "$0" ]]; then echo "$(basename "$0") {{ ds }}"; fi',
  });
  expect((await runOperator(bash("sh/main.sh"), { file })).value).toBe("main.sh 2024-02-28");
});

test("finds the DAG's folder by Airflow's names", async () => {
  const { folder, file } = folderWith({});
  const task = await runOperator(bash('echo "$PWD" {{ dag.fileloc }}', { cwd: "{{ task.dag.folder }}" }), { file });
  expect(task.value).toBe(`${folder} ${file}`);
});

test("can open its output by name", async () => {
  const task = await runOperator(bash("set -e; echo one >/dev/stderr; echo two | tee /dev/stderr >/dev/stdout"));
  expect([task.value, task.log.split("\n").sort()]).toEqual(["two", ["", "one", "two", "two"]]);
});

test("waits for output that passes through a slow filter, or comes from the background", async () => {
  const filter = 'exec > >(sleep 0.5; while read -r line; do echo "seen $line"; done) 2>&1';
  const filtered = await runOperator(bash(`${filter}; seq 1000; echo END`));
  expect([filtered.value, filtered.log.match(/^seen /gm)?.length]).toEqual(["seen END", 1001]);
  const background = await runOperator(bash("(sleep 0.5; echo late) &"));
  expect(background).toMatchObject({ value: "late", log: expect.stringContaining("still holds its output") });
});

test("a timeout ends the wait for output, and what still holds it cannot reach the next command", async () => {
  const { folder } = folderWith({});
  const lingers = `(trap '' PIPE; for i in $(seq 200); do [ -e ${folder}/go ] && break; sleep 0.1; done; echo stray; echo stray >&2; touch ${folder}/said) &`;
  const first = await runOperator(bash(lingers), {}, { executionTimeout: "1s" });
  expect(first.error?.message).toContain("timed out");
  const next = await runOperator(
    bash(`echo own; touch ${folder}/go; until [ -e ${folder}/said ]; do sleep 0.05; done`),
  );
  expect([next.value, next.log]).toEqual(["own", "own\n"]);
});

test("runs a command that is too long for one argument", async () => {
  const task = await runOperator(bash('a={{ params.a }}; printf %s "$a" | wc -c'), {
    params: { a: "x".repeat(300_000) },
  });
  expect(Number(task.value)).toBe(300_000);
});

test("a timeout stops the command and its children, even one that ignores SIGTERM", async () => {
  const command = "(trap '' TERM; sleep 50; :) & echo pid $!; sleep 50 & echo pid $!; echo pid $$; wait";
  const task = await runOperator(bash(command), {}, { executionTimeout: "2s" });
  const pids = [...task.log.matchAll(/pid (\d+)/g)].map(([, pid]) => pid);
  expect([task.state, pids.length]).toEqual(["FAILED", 3]);
  const states = () => spawnSync("ps", ["-o", "stat=", "-p", pids.join()], { encoding: "utf8" }).stdout;
  await expect.poll(states, { timeout: 10_000 }).toMatch(/^(\s*Z\S*)*\s*$/);
});

test("templates see inputs, XComs, variables, connections and the DAG's macros and filters", async () => {
  const options = {
    userDefinedMacros: { team: "data", twice: async (n: number) => n * 2 },
    userDefinedFilters: { wrap: (text: string, { by }: { by: string }) => by + text + by },
  };
  const words =
    "{{ inputs.found.n }} {{ ti.xcom_pull('find', key='t') }} {{ ti.xcom_pull('nope') }} {{ var.json.v.a }} {{ conn.db.host }} {{ team }} {{ twice(4) }} {{ 'a' | wrap(by='*') }}";
  const seen = dag("seen", options, (d) => {
    const found = d.task("find", { run: (_, { xcom }) => xcom.push("t", "a b").then(() => ({ n: 1 })) });
    d.task("show", { inputs: { found }, run: bash(`printf '%s|' ${words}`) });
  });
  const { tasks } = await runDag(seen, {
    variables: { v: '{"a": 1.0}' },
    connections: { db: "postgres://u@db.test/x" },
  });
  expect(tasks.show?.value).toBe("1|a b|None|1.0|db.test|data|8|*a*|");
});

test("the logical date is in the environment as Airflow writes it", async () => {
  expect((await runOperator(bash("echo $AIRFLOW_CTX_LOGICAL_DATE"))).value).toBe("2024-02-28T00:00:00+00:00");
});
