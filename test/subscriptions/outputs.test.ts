import { dag } from "dagwire";
import { describe, expect, it } from "vitest";
import { LIMITS } from "#sdk/contract/index.js";
import { Masker } from "#sdk/contract/masker.js";
import { AttemptOutputs } from "#sdk/worker/attempt-outputs.js";
import { dagwire, folderWith } from "../cli/support.js";
import { collect, connect, serve, startProxy } from "../server/support.js";
import { dialects } from "../support/databases.js";
import { seededRandom } from "../support/random.js";

const SECRET = "sk-4f9a7c2e1b8d";
const COUNT = 12_000;
const numbers = Array.from({ length: COUNT }, (_, index) => index);

const streaming = dag("streaming", {}, (d) => {
  d.task("count", {
    retries: 1,
    retryDelay: "1ms",
    async run(_, { emit, log, attempt }) {
      for (const index of numbers) {
        emit({ index });
        if (index % 500 > 0) continue;
        log(`at ${index}`);
        await new Promise((resolve) => setTimeout(resolve, 10));
      }
      if (attempt === 1) throw new Error("Once more");
    },
  });
});

const limits = dag("limits", {}, (d) => {
  d.task("secret", {
    run(_, { emit, mask }) {
      mask(SECRET);
      for (const value of [{ key: SECRET }, null, "plain", SECRET.slice(0, 6), SECRET.slice(6)]) emit(value);
    },
  });
  d.task("large", { run: (_, { emit }) => emit("x".repeat(LIMITS.outputSize)) });
  d.task("endless", {
    run(_, { emit }) {
      for (;;) emit("x".repeat(200_000));
    },
  });
});

describe.each(dialects)("outputs on %s", (dialect) => {
  it("reach a run token's follower whole and in order, through a retry and cut sockets", async () => {
    const { server, client } = await serve({ dialect, dags: [streaming] });
    const run = await client.runs.trigger("streaming");
    const task = { runId: run.id, taskId: "count" };
    const proxy = await startProxy(server.url);
    const follower = connect(proxy.url, (await client.tokens.createForRun(run)).secret);
    const seen = [];
    for await (const output of follower.outputs.follow(task)) if (seen.push(output) % 5_000 === 0) proxy.cut();
    const expected = [1, 2].flatMap((attempt) => numbers.map((index) => `${attempt} ${index}`));
    expect(seen.map(({ attempt, value }) => `${attempt} ${value.index}`)).toEqual(expected);
    expect(await client.outputs.read(task, { after: seen[COUNT - 3].cursor })).toEqual(seen.slice(COUNT - 2));
    expect((await client.logs.read(task)).match(/^at \d+$/gm)).toHaveLength(COUNT / 500);
  });

  it("are masked, and fail their task past a limit rather than go missing", async () => {
    const { server, client } = await serve({ dialect, dags: [limits] });
    const { id: runId } = await client.runs.wait(await client.runs.trigger("limits"));
    expect(await collect(client.outputs.follow({ runId, taskId: "secret" }))).toMatchObject([
      { value: { key: "***" }, masked: true },
      { value: null, masked: false },
      { value: "plain", masked: false },
      { value: "***", masked: true },
    ]);
    for (const taskId of ["large", "endless"]) {
      expect((await client.tasks.get({ runId, taskId })).error).toMatchObject({ code: "LIMIT_EXCEEDED" });
    }
    expect(await client.outputs.read({ runId, taskId: "endless" })).toHaveLength(
      Math.floor(LIMITS.outputsSize / 200_010),
    );
    const { stdout } = await dagwire(["tasks", "outputs", runId, "secret", "--data", server.data]);
    expect(stdout).toMatch(/^{"key":"\*\*\*"} \(masked.*\nnull\n"plain"\n/);
    const bad = collect(client.outputs.follow({ runId, taskId: "secret" }, { after: "l0-0" }));
    await expect(bad).rejects.toMatchObject({ code: "INVALID_INPUT" });
  });
});

it("carries outputs, and an error's fields, out of a task's own process", async () => {
  const dags = folderWith({
    "pay.ts": `import { dag } from "dagwire";
      export const pay = dag("pay", {}, (d) => d.task("charge", { run(_, { emit }) {
        emit("packing");
        throw Object.assign(new Error("No"), { code: "DECLINED", left: 2 });
      } }));`,
  });
  const { client } = await serve({ dags });
  const run = await client.runs.wait(await client.runs.trigger("pay"));
  expect(run.failedTask.error).toMatchObject({ code: "DECLINED", fields: { left: 2 } });
  expect(await client.outputs.read({ runId: run.id, taskId: "charge" })).toMatchObject([{ value: "packing" }]);
});

it("masks a secret however a text is cut into strings, and changes nothing in a text without one", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const random = seededRandom(seed);

    const words = ["ask", " sk-", "sk-4f", "s", " and ", ...(seed % 2 ? [SECRET] : [])];
    const text = Array.from({ length: 12 }, () => random.pick(words)).join("");
    const tokens = [];
    for (let at = 0; at < text.length; at += tokens.at(-1).length)
      tokens.push(text.slice(at, at + random.between(1, 7)));

    const sent = [];
    const clock = { after: () => () => {} };
    const outputs = new AttemptOutputs(Masker.of([SECRET]), clock, (chunk) => sent.push(...JSON.parse(chunk)));
    for (const token of tokens) outputs.emit(JSON.stringify(token));
    outputs.close();
    const values = sent.map(([value]) => value);
    if (!text.includes(SECRET)) expect(values, `seed ${seed}`).toEqual(tokens);
    // Up to three letters of a secret may have gone before it could be told.
    const shape = text.split(SECRET).join("(|s|sk|sk-)\\*\\*\\*");
    expect(values.join(""), `seed ${seed}`).toMatch(new RegExp(`^${shape}$`));
  }
});
