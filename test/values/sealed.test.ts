import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join, resolve } from "node:path";
import { createClient } from "dagwire";
import { expect, onTestFinished, test, vi } from "vitest";
import { TABLES } from "#src/store/index.js";
import { testProject } from "../runner/project.js";
import { dialects } from "../support/databases.js";
import { runSql } from "../support/postgres.js";
import { startTestServer } from "../support/server.js";

const SECRET = "planted-7Qx9-secret";
const [OLD_KEY, NEW_KEY] = ["the-first-key-of-the-sealed-value-test", "the-second-key-of-the-sealed-value-test"];

// Tasks say whether they got the secret whole by its length and last letter, which no masker would touch.
const DAGS = `
  import { dag } from "dagwire";
  import { bash, python, triggerDag } from "dagwire/operators";
  import { z } from "zod";

  const whole = (text) => { console.log("got", text); return text.includes("-7Qx9-") && !text.includes("***"); };
  const check = (d) => d.task("check", { run: (_, { params }) => ({ whole: whole(params.word), echo: params.word }) });
  export const child = dag("child", { params: z.object({ word: z.string(), extra: z.number().default(1) }) }, check);
  export const parsed = dag("parsed", { params: z.object({ word: z.string().refine(Boolean) }) }, check);
  export const keyed = dag("keyed", { params: z.object({ word: z.string() }), concurrency: { key: "word", limit: 1 } }, check);
  export const consumer = dag("consumer", { schedule: { assets: "table" } }, (d) =>
    d.task("read", { run: (_, { assetEvents }) => whole(assetEvents[0].extra.word) }));

  export const flow = dag("flow", { onFailure: (alert) => console.log(alert) }, (d) => {
    const word = d.task("word", { retries: 1, retryDelay: "0s", async run(_, context) {
      const saved = await context.checkpoint.get();
      if (saved) return context.xcom.push("note", { [saved]: saved }).then(() => saved);
      const { password } = await context.connection("warehouse");
      await context.checkpoint.set(password);
      context.progress({ message: password });
      throw new Error("Failed with " + password);
    } });
    const list = d.task("list", { inputs: { word }, run: ({ word }) => [word, "x".repeat(300_000) + word] });
    const each = d.task("each", { expand: { item: list }, label: ({ item }) => item.slice(-30), run: ({ item }) => whole(item.slice(-30)) });
    const shell = d.task("shell", { inputs: { word }, run: bash("echo /data/{{ inputs.word }}/orders.csv") });
    const script = d.task("script", { inputs: { word }, run: python({ file: "echo.py", callable: "echo" }) });
    const texts = d.task("texts", { outlets: ["table"], inputs: { shell, script }, async run({ shell, script }, { xcom, setVariable, outlet }) {
      const [note] = Object.keys(await xcom.pull("word", "note"));
      await setVariable("copy", note);
      outlet("table", { word: note });
      return [shell, script, note].map(whole);
    } });
    const children = [child, parsed].map((dag) => d.subDag("to_" + dag.id, { dag, inputs: { word } }));
    const triggered = d.task("trigger", { run: triggerDag({ dagId: "child", params: { word: "{{ conn.warehouse.password }}" }, wait: true }) });
    const later = d.task("later", { after: d.approval("go", { after: texts }), inputs: { word, list }, run: ({ word, list }) => [word, list[1].slice(-30)].map(whole) });
    return { each, texts, children, triggered, later };
  });
  export const asKey = dag("as_key", {}, (d) => d.task("t", { run: triggerDag({ dagId: "keyed", params: { word: "{{ conn.warehouse.password }}" } }) }));`;

const EVERYTHING = `{
  runs(first: 20) { nodes { params result error
    taskInstances(first: 20) { nodes { label error { message stack } progress { message }
      xcoms(first: 5) { nodes { key value preview } }
      attempts { renderedArguments error { message stack } log { text } } } } } }
  assetEvents { nodes { extra } }
  variables { nodes { value } }
  auditEntries(first: 100) { nodes { detail } }
}`;

async function startCollector() {
  const received: Buffer[] = [];
  const server = createServer((request, response) =>
    request.on("data", (part) => received.push(part)).on("end", () => response.end("{}")),
  );
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, text: () => Buffer.concat(received).toString() };
}

/** On SQLite the files' own bytes, with whatever has been overwritten since. */
async function storedText({ data, settings: { databaseUrl } }) {
  const files = ["dagwire.db", "dagwire.db-wal"].map((name) => join(data, name)).filter(existsSync);
  if (!databaseUrl) return files.map((file) => readFileSync(file, "latin1")).join();
  const schema = new URL(databaseUrl).searchParams.get("schema");
  const selects = Object.values(TABLES).map(({ name }) => `SELECT t::text FROM ${schema}."${name}" t`);
  return JSON.stringify((await runSql(databaseUrl, selects.join(" UNION ALL "))).rows);
}

test.each(dialects)("a secret reaches every task whole, and no reader, trace or file, on %s", async (dialect) => {
  const collector = await startCollector();
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url);
  vi.stubEnv("DAGWIRE_ENCRYPTION_KEY", OLD_KEY);
  onTestFinished(() => void vi.unstubAllEnvs());
  const project = testProject({ "flow.ts": DAGS, "echo.py": "def echo(word):\n    print(word)\n    return word\n" });
  symlinkSync(resolve("node_modules"), join(project.root, "node_modules"));
  const server = await startTestServer({ dialect, dags: project.dags });
  const client = createClient({ url: server.url, token: server.token });
  onTestFinished(() => client.close().then(server.stop));
  await client.connections.set("warehouse", { type: "postgres", host: "db.example", password: SECRET });

  const run = await client.runs.trigger("flow");
  const settled = async () =>
    (await client.tasks.list({ states: ["DEFERRED", "SCHEDULED", "QUEUED", "RUNNING"] }).toArray()).map(
      ({ taskId }) => taskId,
    );
  await vi.waitFor(async () => expect(await settled()).toEqual(["go"]), { timeout: 40_000, interval: 50 });
  await server.restart(async () => vi.stubEnv("DAGWIRE_ENCRYPTION_KEY", `${NEW_KEY},${OLD_KEY}`));
  await client.secrets.reseal();
  await server.restart(async () => vi.stubEnv("DAGWIRE_ENCRYPTION_KEY", NEW_KEY));
  await client.approvals.answer({ runId: run.id, taskId: "go" }, true);

  const echoed = { whole: true, echo: "***" };
  expect(await client.runs.wait(run)).toMatchObject({
    state: "SUCCESS",
    resultMasked: true,
    result: {
      each: [true, true],
      texts: [true, true, true],
      children: [echoed, echoed],
      triggered: echoed,
      later: [true, true],
    },
  });
  const [consumer] = await client.runs.list({ dagIds: ["consumer"] }).toArray();
  expect((await client.runs.wait(consumer)).result).toBe(true);
  const asKey = await client.runs.wait(await client.runs.trigger("as_key"));
  expect((await client.tasks.get({ runId: asKey.id, taskId: "t" })).error.message).toMatch(
    /holds a secret, so it cannot be a key/,
  );

  const reply = await server.gql(EVERYTHING);
  expect(reply.errors).toBeUndefined();
  const events = await client.events.list({}).toArray();
  await server.restart();
  const seen = {
    api: JSON.stringify(reply),
    events: JSON.stringify(events),
    traces: collector.text(),
    store: await storedText(server),
  };
  expect(seen.api).toContain("got /data/***/orders.csv");
  for (const [place, text] of Object.entries(seen)) {
    expect(text, place).toContain(place === "api" ? "***" : run.id);
    expect(text.includes(SECRET), place).toBe(false);
  }
});
