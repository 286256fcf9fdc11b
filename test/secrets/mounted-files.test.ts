import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import { afterEach, expect, test, vi } from "vitest";
import { folderWith } from "../cli/support.js";
import { serve } from "../server/support.js";
import { serveAsker } from "./asker.js";

afterEach(() => void vi.unstubAllEnvs());

async function setUp() {
  const root = folderWith({
    outside: "marker",
    "secrets/connections/shop": "\ufeffpostgres://bob:uri-marker@db/sales\r\n",
    "secrets/connections/crm/conn_type": "http\n",
    "secrets/connections/crm/password": " fields-marker",
    "secrets/connections/crm/port": "8443\n",
    "secrets/connections/crm/..data/password": "Kubernetes' own",
    "secrets/connections/broken": "marker",
    "secrets/variables/stripe": "line-marker\ntwo\n",
    "secrets/variables/shadowed": "from the file",
  });
  const folder = join(root, "secrets");
  vi.stubEnv("DAGWIRE_SECRETS_DIR", folder);
  return { folder, ...(await serveAsker()) };
}

test("a worker reads mounted files, before the store and after its environment, and masks them", async () => {
  const { folder, client, ask } = await setUp();
  await client.variables.set("stripe", "from the store");
  await client.variables.set("region", "from the store");
  vi.stubEnv("DAGWIRE_VAR_SHADOWED", "from the environment");
  expect(await ask("connection", "shop")).toMatchObject({
    value: { host: "db", password: "uri-marker" },
    log: expect.not.stringContaining("marker"),
  });
  expect((await ask("connection", "crm")).value).toEqual({
    id: "crm",
    type: "http",
    port: 8443,
    password: " fields-marker",
    extra: {},
  });
  expect(await ask("variable", "stripe")).toEqual({ value: "line-marker\ntwo", log: '"***"\n' });
  expect((await ask("variable", "region")).value).toBe("from the store");
  expect((await ask("variable", "shadowed")).value).toBe("from the environment");
  writeFileSync(join(folder, "variables/stripe"), "rotated");
  expect((await ask("variable", "stripe")).value).toBe("rotated");
});

test("a task gets an error, and no other value, where the files cannot answer", async () => {
  const { folder, client, ask } = await setUp();
  expect((await ask("variable", "../../outside")).error).toContain("There is no variable");
  expect((await ask("connection", "broken")).error).toContain("must be JSON or a URI");
  expect((await ask("setVariable", "stripe", "new")).error).toContain("DAGWIRE_SECRETS_DIR defines");
  expect((await ask("deleteVariable", "stripe")).error).toContain("DAGWIRE_SECRETS_DIR defines");
  await client.variables.set("stripe", "from the store");
  rmSync(folder, { recursive: true });
  expect((await ask("variable", "stripe")).error).toContain("Cannot read variables/stripe in DAGWIRE_SECRETS_DIR");
});

test("each text in a secret variable's JSON is masked, whatever its name", async () => {
  vi.stubEnv("DAGWIRE_SECRETS_DIR", folderWith({ "variables/pay": '{"key": "one-marker", "old": ["two-marker"]}' }));
  const pay = dag("pay", {}, (d) => {
    d.task("use", {
      async run(_, { variable, log }) {
        const { key, old } = JSON.parse(await variable("pay"));
        log(`${key} ${old[0]}`);
      },
    });
  });
  const { client } = await serve({ dags: [pay] });
  const run = await client.runs.wait(await client.runs.trigger(pay));
  expect(await client.logs.read({ runId: run.id, taskId: "use" })).toBe("*** ***\n");
});

test("the settings in a secret variable leave logs and results as they are", async () => {
  const shop = { env: "prod", tls: "true", region: "us-east-1", tier: "production", password: "tiny" };
  vi.stubEnv("DAGWIRE_SECRETS_DIR", folderWith({ "variables/shop": JSON.stringify(shop), "variables/on": "true" }));
  const text = "products in us-east-1 for production: true";
  const sell = dag("sell", {}, (d) =>
    d.task("use", {
      async run(_, { variable, log }) {
        await variable("on");
        log(`${text} ${JSON.parse(await variable("shop")).password}`);
        return text;
      },
    }),
  );
  const { client } = await serve({ dags: [sell] });
  const run = await client.runs.wait(await client.runs.trigger(sell));
  expect(run).toMatchObject({ result: text, resultMasked: false });
  expect(await client.logs.read({ runId: run.id, taskId: "use" })).toBe(`${text} ***\n`);
});

test("the error for a missing entry names the other places for it", async () => {
  vi.stubEnv("DAGWIRE_SECRETS_DIR", folderWith());
  const { ask } = await serveAsker();
  for (const kind of ["connection", "variable"])
    expect((await ask(kind, "nope")).error).toContain(`${kind}s/ in the worker's Vault or DAGWIRE_SECRETS_DIR`);
});
