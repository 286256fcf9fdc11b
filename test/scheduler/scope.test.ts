import { createClient, dag, startWorker } from "dagwire";
import { externalTask, triggerDag } from "dagwire/operators";
import { expect, onTestFinished, test } from "vitest";
import { dialects } from "../support/databases.js";
import { startTestServer } from "../support/server.js";

const payroll = dag("payroll", {}, (d) => d.task("salaries", { run: () => [100, 200] }));
const reaching = [
  dag("mine", {}, (d) => d.subDag("read", { dag: "payroll" })),
  dag("mine", {}, (d) => d.task("read", { run: triggerDag({ dagId: "payroll", wait: true }) })),
  dag("mine", {}, (d) => d.sensor("read", { run: externalTask({ dagId: "payroll" }) })),
];

test.each(dialects)("a limited token reaches no other DAG, however it registers, on %s", async (dialect) => {
  const server = await startTestServer({ dialect, dags: [payroll] });
  const admin = createClient({ url: server.url, token: server.token });
  const { secret: token } = await admin.tokens.create({ name: "mine", role: "AUTHOR", dagIds: ["mine"] });
  const limited = createClient({ url: server.url, token });
  onTestFinished(() => Promise.all([admin.close(), limited.close()]).then(server.stop));
  for (const mine of reaching) {
    await expect(startWorker({ url: server.url, token, dags: [mine] })).rejects.toThrow(/"payroll" is not one of them/);
    await expect(limited.dags.register(mine)).rejects.toMatchObject({ code: "FORBIDDEN" });
  }
  expect(await admin.dags.get("mine")).toBeNull();
});
