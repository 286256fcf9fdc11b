import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { dag } from "dagwire";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dags } from "../client/dags.js";
import { clientFor, proxyTo, unusedUrl, waitingRun } from "../client/support.js";
import { dialects } from "../support/databases.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { cleanEnv, dagwire, folderWith, MAIN } from "./support.js";

let server: TestServer;
const cli = (line, ...more) => dagwire([...line.split(" "), ...more, "--data", server.data]);

async function output(line, ...more) {
  const { code, stdout, stderr } = await cli(line, ...more);
  expect(code, stderr).toBe(0);
  return stdout;
}
const json = async (line, ...more) => JSON.parse(await output(line, ...more, "--json"));

function useServer(dialect) {
  beforeAll(async () => {
    server = await startTestServer({ dialect, dags });
  });
  afterAll(() => server.stop());
}

describe.each(dialects)("runs on %s", (dialect) => {
  useServer(dialect);

  test("triggers a run, and shows it with its log and XCom", async () => {
    const run = await json("runs trigger greet --wait --label team=a --params", '{"name":"Ada"}');
    expect(run).toMatchObject({ state: "SUCCESS", result: { greeting: "Hello, Ada" } });
    expect(await output("runs list --state success --label team=a")).toMatch(
      new RegExp(`^RUN +DAG.*\n${run.id} +greet +SUCCESS`),
    );
    expect(await output("runs show", run.id)).toMatch(/Labels: +team=a[\s\S]*compose +SUCCESS +1/);
    expect(await output("tasks logs --follow", run.id, "compose")).toContain("composing for Ada");
    expect(await output("tasks xcom", run.id, "compose")).toBe('"Hello, Ada"\n');
  });

  test("the exit code follows the run, and a repair changes it", async () => {
    const { code, stdout } = await cli("dags trigger broken --watch");
    const [, id] = /Run: +(\S+)/.exec(stdout);
    expect(code).toBe(1);
    expect(stdout).toMatch(/explode FAILED[\s\S]*explode failed: no \\u001b\[2Jluck/);
    expect(await output("tasks clear --downstream --dry-run", id, "explode")).toContain(
      "Would change 2 task instances in 1 run.",
    );
    await output("runs mark --state success --task explode", id);
    expect(await output("runs wait", id)).toMatch(/State: +SUCCESS/);
  });
});

describe("on one server", () => {
  useServer("sqlite");

  test("lists and shows DAGs", async () => {
    expect(await output("dags list --tag demo")).toMatch(
      /^DAG +STATUS +SCHEDULE.*\ngreet +active +manual +- +data +demo\n$/,
    );
    expect(await output("dags show greet")).toMatch(/send +empty +compose/);
    expect(await cli("dags list --limit 2")).toMatchObject({ stderr: expect.stringContaining("the first 2") });
  });

  test("says why a run waits, and answers or cancels it", async () => {
    const client = clientFor(server);
    const [answered, cancelled] = [await waitingRun(client), await waitingRun(client)];
    expect(await json("tasks why", answered.id, "gate")).toMatchObject([{ kind: "APPROVAL" }]);
    expect(await output("approvals list")).toContain("Go on?");
    await output("approvals answer --answer 7", answered.id, "gate");
    await output("runs cancel", cancelled.id);

    expect(await client.runs.wait(answered)).toMatchObject({ result: 7 });
    expect((await cli("runs wait", cancelled.id)).code).toBe(3);
  });

  test("reads params from a file as Windows saves it", async () => {
    const file = join(
      folderWith({ "params.json": '\uFEFF\r\n{\r\n\r\n"name": "Zoé", "times": 1\r\n}\r\n\r\n' }),
      "params.json",
    );
    const { id } = await json("runs trigger greet --params-file", file, "--params", '{"times":2}');
    expect((await clientFor(server).runs.get(id)).params).toEqual({ name: "Zoé", times: 2 });
  });

  test("shows a backfill's progress", async () => {
    await output("dags unpause daily");
    expect(await output("backfills create daily --from 2024-01-02 --to 2024-01-04 --dry-run")).toContain(
      "would create 3",
    );
    expect(await output("backfills create daily --from 2024-01-02 --to 2024-01-04 --watch")).toMatch(
      /\[#+\] 3\/3.*COMPLETED\n$/,
    );
    expect(await output("assets events orders")).toMatch(/orders +\S+ +load/);
  });

  test("counts a backfill's cancelled runs apart from its failed ones", async () => {
    const client = clientFor(server);
    const options = { schedule: "@daily", startDate: "2024-01-01", endDate: "2024-01-02" };
    await client.dags.register(dag("unanswered", options, (d) => void d.approval("gate")));
    const { id } = await json("backfills create unanswered --from 2023-01-01 --to 2023-01-02");
    const runs = () => client.runs.list({ backfillId: id }).toArray();
    await expect.poll(runs).toHaveLength(2);
    const [first, second] = await runs();
    await client.runs.cancel(first.id);
    await client.runs.mark(second.id, "SUCCESS");
    expect(await cli("backfills watch", id)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/\[#+\] 2\/2, 0 active, 0 failed, 1 cancelled, 0 skipped +COMPLETED\n$/),
    });
    await client.runs.mark(second.id, "FAILED");
    await client.runs.wait(second.id);
    expect((await client.backfills.get(id)).progress).toMatchObject({ pending: 0, failed: 1, cancelled: 1 });
  });

  test("manages pools and tokens, and audits it", async () => {
    await output("pools set db 3 --description", "red \u001b[31m\u009b\u202e\nline");
    expect(await output("pools list")).toMatch(/db +3 +0 +0 +red \\u001b\[31m\\u009b\\u202e line\n/);
    const secret = (await output("tokens create ci --role operator --dag greet --expires-in 1h")).trim();
    expect(await json("tokens whoami --token", secret)).toMatchObject({
      name: "ci",
      role: "OPERATOR",
      dagIds: ["greet"],
    });
    expect(await json("audit list --limit 2")).toMatchObject([{ action: "tokenCreate" }, { action: "poolSet" }]);
    expect(await output("workers list")).toContain("ACTIVE");
  });

  test("manages connections and variables without showing their secrets", async () => {
    const folder = folderWith({
      "variables.json": '\uFEFF{\r\n"région": "Nord", "api_key": "marker"\r\n}\r\n',
      password: "marker\r\n",
    });
    await output("connections set db --uri postgres://ada@127.0.0.1:1/sales --password-file", join(folder, "password"));
    expect(await json("connections list")).toMatchObject([{ id: "db", login: "ada", port: 1, hasPassword: true }]);
    expect(await output("variables import", join(folder, "variables.json"))).toBe("Imported 2 variables.\n");
    expect(await output("variables list")).toMatch(/api_key +\(secret\).*\nrégion +Nord/);

    const keys = join(server.data, "encryption.key");
    await server.restart(async () =>
      writeFileSync(keys, `${randomBytes(32).toString("base64")}\n${readFileSync(keys, "utf8")}`),
    );
    expect(await json("secrets reseal")).toEqual({ resealed: 3 });
    await output("connections delete db");
    expect(await clientFor(server).connections.get("db")).toBeNull();
  });

  test("prunes only without --dry-run", async () => {
    const client = clientFor(server);
    const run = await client.runs.wait(await client.runs.trigger("empty"));
    expect(await output("db prune --older-than 0s --dry-run")).toMatch(/^Would delete [1-9]/);
    expect(await client.runs.get(run)).not.toBeNull();
    await output("db prune --older-than 0s");
    expect(await client.runs.get(run)).toBeNull();
  });

  test.each([
    ["runs trigger nope", 1, "nope"],
    ["runs trigger greet --params {name}", 2, "--params cannot be read as JSON"],
    ['runs trigger empty --params {"id":12345678901234567890}', 2, "put it in quotes"],
    ['runs trigger greet --params {"name":5}', 2, "Invalid params"],
    ["runs trigger greet --params-file absent.json", 2, "there is no such file"],
    ["runs show nope --json", 1, '{"error":{"code":"NOT_FOUND"'],
    ["runs list --state done", 2, "one of queued, running"],
    ["runs clear --dag greet", 2, "--from and --to"],
    ["runs list --state done --json", 2, '{"error":{"code":"INVALID_INPUT","message":"option'],
    ["runs list --from yesterday", 2, "error: Invalid logicalDate.from: The date must be written year first"],
    ["variables import -", 2, "is empty"],
    ["trigger greet", 2, "Did you mean dags trigger, runs trigger?"],
    ["runs lst", 2, "Did you mean list?"],
    ["dags delete greet", 2, "Add --yes"],
  ])("explains the mistake in `%s`", async (line, code, words) => {
    const outcome = await cli(line);
    expect(outcome).toEqual({ code, stdout: "", stderr: expect.stringContaining(words) });
    expect(outcome.stderr).not.toMatch(/^\s+at /m);
  });

  test.each(["runs list", "backfills list", "audit list"])("`%s` points out a mistyped DAG", async (line) => {
    expect(await cli(line, "--json", "--dag", "gret")).toEqual({
      code: 0,
      stdout: "[]\n",
      stderr: expect.stringContaining('There is no DAG "gret"'),
    });
  });

  test("lists a DAG's params for a person", async () => {
    expect(await output("dags show greet")).toMatch(/\nname +string +yes +- +-\ntimes +number +no +1 /);
  });

  test("never sends the data folder's token to another URL", async () => {
    const other = await proxyTo(server);
    expect(await cli("dags list --url", other.url)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("needs a token"),
    });
    expect((await cli("dags list --url", `${server.url},${other.url}`)).code).toBe(1);
    expect(other.connections()).toBe(0);
    expect(
      (await dagwire(["dags", "list"], { env: { DAGWIRE_URL: other.url, DAGWIRE_TOKEN: server.token } })).code,
    ).toBe(0);
  });

  test("says so when there is no server", async () => {
    const url = await unusedUrl();
    expect((await dagwire(["dags", "list"], { cwd: folderWith() })).stderr).toContain("Run `dagwire start`");
    expect((await cli("dags list --token any --url", url)).stderr).toContain(`not available at ${url}`);
  });

  test("ends quietly when its reader has gone", async () => {
    const child = spawn(process.execPath, [MAIN, "dags", "list", "--data", server.data], { env: cleanEnv });
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
  });
});

describe("following a run", () => {
  useServer("sqlite");

  test("says why it waits when somebody must step in", async () => {
    await output("dags pause greet");
    const args = [MAIN, "runs", "trigger", "greet", "--params", `{"name":"Ada"}`, "--wait", "--data", server.data];
    const child = spawn(process.execPath, args, { env: cleanEnv });
    const exited = once(child, "exit");
    let said = "";
    child.stderr.on("data", (chunk) => {
      said += chunk;
    });
    await expect.poll(() => said, { timeout: 30_000 }).toContain("Waiting: The DAG is paused.\n");
    await output("dags unpause greet");
    expect(await exited).toEqual([0, null]);
  });
});
