import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { dag } from "dagwire";
import { startServer } from "dagwire/server";
import { expect, test } from "vitest";
import { PATIENT, serve } from "../server/support.js";
import { dialects } from "../support/databases.js";

const relays = dag("relays", {}, (d) => {
  const secret = d.task("fetch", { run: (_, { variable }) => variable("api_key") });
  const gate = d.approval("gate", { after: secret, prompt: "Go on?" });
  return d.task("use", { after: gate, inputs: { secret }, run: ({ secret }) => secret.length });
});

test.each(dialects)(
  "on %s, a sealed value needs its key at the start, until it has been sealed again",
  async (dialect) => {
    const { server, client } = await serve({ dialect, dags: [relays] });
    await client.variables.set("api_key", "open-sesame");
    const run = await client.runs.trigger(relays);
    await expect.poll(async () => (await client.approvals.list().toArray()).length, PATIENT).toBe(1);
    await client.variables.delete("api_key");

    const file = join(server.data, "encryption.key");
    const [oldKey, newKey] = [readFileSync(file, "utf8"), "n".repeat(32)];
    await server.restart(async () => {
      writeFileSync(file, newKey);
      await expect(startServer(server.settings)).rejects.toThrow("encrypted with a key that is not in");
      writeFileSync(file, `${newKey}\n${oldKey}`);
    });
    expect(await client.secrets.reseal()).toBe(1);
    await server.restart(async () => writeFileSync(file, newKey));
    await client.runs.get(run);
    await client.approvals.answer({ runId: run.id, taskId: "gate" });
    expect((await client.runs.wait(run)).result).toBe("open-sesame".length);
  },
);
