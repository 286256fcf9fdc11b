import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as k8s from "@kubernetes/client-node";
import { createClient } from "dagwire";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startPostgres } from "../../support/postgres.js";
import { dagsFolder } from "../support/dags.js";
import { Programs } from "../support/programs.js";
import { startCluster } from "./cluster.js";
import { runPods } from "./deployment-node.js";

const programs = new Programs();
afterAll(() => programs.stop());

const namespace = "dagwire";
const token = "an-admin-token-for-this-test-only";

test("an upgrade of the servers and the workers finishes, and the task that runs through it is undisturbed", {
  timeout: 240_000,
}, async () => {
  const [cluster, postgres] = await Promise.all([startCluster(programs), startPostgres({ fsync: "off" })]);
  programs.onStop(postgres.stop);
  const secrets = {
    "dagwire-server": {
      DAGWIRE_DATABASE_URL: postgres.url,
      DAGWIRE_ADMIN_TOKEN: token,
      DAGWIRE_ENCRYPTION_KEY: "k".repeat(44),
    },
    "dagwire-worker": { DAGWIRE_TOKEN: token },
  };
  for (const [name, stringData] of Object.entries(secrets)) {
    await cluster.core.createNamespacedSecret({ namespace, body: { metadata: { name }, stringData } });
  }
  const [starts, release] = ["starts", "release"].map((name) => join(programs.folder(), name));
  const dags = dagsFolder(
    programs,
    "slow",
    `bash("echo started >> ${starts}; until [ -e ${release} ]; do sleep 0.2; done")`,
  );
  const node = await runPods(programs, cluster, dags);
  onTestFinished(node.stop);

  const apps = cluster.config.makeApiClient(k8s.AppsV1Api);
  /** What `kubectl rollout status` waits for. */
  async function rolledOut() {
    expect(node.faults).toEqual([]);
    const lists = [
      await apps.listNamespacedStatefulSet({ namespace }),
      await apps.listNamespacedDeployment({ namespace }),
    ];
    return lists
      .flatMap(({ items }) => items)
      .filter(({ metadata, spec, status }) => {
        const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
        return status.observedGeneration === metadata.generation && counts.every((count) => count === spec.replicas);
      })
      .map(({ metadata }) => metadata.name);
  }
  const everything = ["dagwire-server", "dagwire-gateway", "dagwire-worker-default"];
  await expect.poll(rolledOut, { interval: 500, timeout: 90_000 }).toEqual(everything);

  const readiness = async (prefix: string) => (await fetch(`${node.urlOf(prefix)}/readyz`)).status;
  await expect
    .poll(async () => [await readiness("dagwire-server-0"), await readiness("dagwire-server-1")].sort())
    .toEqual([200, 503]);
  await expect
    .poll(() => Promise.all(Array.from({ length: 10 }, () => readiness("dagwire-gateway"))))
    .toEqual(Array(10).fill(200));

  const client = createClient({ url: node.urlOf("dagwire-gateway"), token });
  onTestFinished(() => client.close());
  await expect.poll(() => client.dags.get("slow")).not.toBeNull();
  const run = await client.runs.trigger("slow");
  const ended = client.runs.wait(run);
  await expect.poll(() => existsSync(starts)).toBe(true);

  await cluster.installChart({ image: { tag: "2" } });
  await expect.poll(rolledOut, { interval: 500, timeout: 90_000 }).toEqual(everything);

  const draining = async () =>
    (await cluster.core.listNamespacedPod({ namespace })).items.filter(({ metadata }) => metadata.deletionTimestamp);
  await expect.poll(draining).toHaveLength(1);
  writeFileSync(release, "");
  expect((await ended).state).toBe("SUCCESS");
  expect(readFileSync(starts, "utf8")).toBe("started\n");
  await expect.poll(draining).toHaveLength(0);
  expect(node.faults).toEqual([]);
});
