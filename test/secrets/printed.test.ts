import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { secretsInEnvironment } from "#sdk/worker/secrets.js";
import { dagwire, folderWith } from "../cli/support.js";
import { serve } from "../server/support.js";

afterEach(() => void vi.unstubAllEnvs());

const PRINTS = `
import { dag } from "dagwire";
export default dag("prints", {}, (d) =>
  d.task("print", {
    run: async (_, { connection, mask }) => {
      const { password } = await connection("shop");
      mask("made-up-marker");
      console.log("one", password);
      console.error("two", "made-up-marker");
      for (const letter of "three " + password + "\\n") process.stdout.write(Buffer.from(letter));
      console.log("four", process.env.PGPASSWORD);
      return "five " + password;
    },
  }),
);`;

test.each([[[]], [["--json"]]])("`dagwire run` masks what a task prints, with the flags %j", async (flags) => {
  const cwd = folderWith({ "prints.ts": PRINTS });
  const env = { DAGWIRE_CONN_SHOP: "http://:shop-marker@api", PGPASSWORD: "inherited-marker" };
  const { code, stdout, stderr } = await dagwire(["run", "prints.ts", ...flags], { cwd, env });
  for (const word of ["one", "two", "three", "four", "five"]) expect(stdout + stderr).toContain(`${word} ***`);
  expect([code, /marker/.test(stdout + stderr)]).toEqual([0, false]);
  if (flags.length > 0) expect(JSON.parse(stdout).state).toBe("SUCCESS");
});

test("a worker masks the data folder's token and key, and passwords in its environment", async () => {
  vi.stubEnv("PGPASSWORD", "inherited-marker");
  const dags = folderWith({
    "pries.ts": `
      import { dag } from "dagwire";
      import { bash } from "dagwire/operators";
      export default dag("pries", {}, (d) =>
        d.task("print", { run: bash("echo $PGPASSWORD; cat {{ params.data }}/encryption.key {{ params.data }}/admin-token") }),
      );`,
  });
  const { server, client } = await serve({ dags });
  const run = await client.runs.wait(await client.runs.trigger("pries", { params: { data: join(server.data) } }));
  expect(await client.logs.read({ runId: run.id, taskId: "print" })).toContain("***\n***\n***\n");
  expect(run).toMatchObject({ state: "SUCCESS", result: "***" });
});

test("only credentials count as an environment's secrets", () => {
  const env = {
    PGPASSWORD: "one",
    AWS_SECRET_ACCESS_KEY: "two",
    GITHUB_TOKEN: "three",
    https_proxy: "http://bob:four@proxy",
    OPENLINEAGE_API_KEY: "five",
    OTEL_EXPORTER_OTLP_HEADERS: "team=data, Authorization=Basic%20s+x=",
    PWD: "/home",
    TOKENIZERS_PARALLELISM: "false",
    USE_TOKEN: "true",
    AWS_WEB_IDENTITY_TOKEN_FILE: "/var/token",
    EMPTY_PASSWORD: "",
  };
  expect(secretsInEnvironment(env)).toEqual(["one", "two", "three", "four", "five", "Basic s+x="]);
});
