// The Helm chart's options, on a real control plane that runs no pods. deployment.test.ts runs its pods.
import { createServer } from "node:https";
import * as k8s from "@kubernetes/client-node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listen, Programs } from "../support/programs.js";
import { startCluster, type TestCluster } from "./cluster.js";

const programs = new Programs();
const namespace = "dagwire";
let cluster: TestCluster;
let apps: k8s.AppsV1Api;
beforeAll(async () => {
  cluster = await startCluster(programs);
  apps = cluster.config.makeApiClient(k8s.AppsV1Api);
});
afterAll(() => programs.stop());

const workers = async (group: string) =>
  (await apps.readNamespacedDeployment({ namespace, name: `dagwire-worker-${group}` })).spec;
const envOf = ({ template }) =>
  Object.fromEntries(template.spec.containers[0].env.map(({ name, value }) => [name, value]));

test("each group of workers has its own queues and settings, and finds every server", async () => {
  const gpu = {
    queues: ["gpu", "large"],
    replicas: 0,
    dags: "",
    image: "registry.test/gpu:3",
    nodeSelector: { pool: "gpu" },
    env: [{ name: "DAGWIRE_CONN_KUBERNETES_DEFAULT", value: "kubernetes://other" }],
    volumes: [{ name: "secrets", secret: { secretName: "connections" } }],
    volumeMounts: [{ name: "secrets", mountPath: "/secrets" }],
  };
  const ingress = { host: "dagwire.test", tlsSecret: "tls", className: "nginx" };
  const image = { tag: "7", pullSecrets: ["registry"] };
  await cluster.installChart({
    image,
    ingress,
    server: { replicas: 3 },
    workers: { gpu },
    workerDefaults: { concurrency: 4 },
  });

  const [plain, special] = [await workers("default"), await workers("gpu")];
  const args = (queues: string) => ["worker", "--queues", queues, "--concurrency", "4", "--grace", "3600s"];
  expect(plain.template.spec).toMatchObject({
    imagePullSecrets: [{ name: "registry" }],
    containers: [{ image: "dagwire:7", args: [...args("default"), "--dags", "/app/dags"] }],
  });
  expect(special.replicas).toBe(0);
  expect(special.template.spec).toMatchObject({
    nodeSelector: gpu.nodeSelector,
    volumes: gpu.volumes,
    containers: [{ image: gpu.image, args: args("gpu,large"), volumeMounts: gpu.volumeMounts }],
  });
  expect(envOf(special)).toEqual({
    DAGWIRE_CONN_KUBERNETES_DEFAULT: "kubernetes://other",
    DAGWIRE_PUBLIC_URL: "https://dagwire.test",
    DAGWIRE_URL: "http://dagwire-server-0:4800,http://dagwire-server-1:4800,http://dagwire-server-2:4800",
  });
  const { data } = await cluster.core.readNamespacedConfigMap({ namespace, name: "dagwire-gateway" });
  expect(data["haproxy.cfg"]).toContain("dagwire-server-2:4800");
  await cluster.core.readNamespacedService({ namespace, name: "dagwire-server-2" });
  const routes = cluster.config.makeApiClient(k8s.NetworkingV1Api);
  expect((await routes.readNamespacedIngress({ namespace, name: "dagwire" })).spec.tls).toEqual([
    { hosts: ["dagwire.test"], secretName: "tls" },
  ]);
});

test.each([
  [{ workers: { default: { concurency: 4 } } }, "concurency"],
  [{ tasks: { namespace } }, "must not be the release's own"],
])("%j is refused", (values, cause) => expect(cluster.installChart(values)).rejects.toThrow(cause));

/** Stands in for a metrics adapter. */
async function serveDemand(demand: Record<string, number>) {
  const [group, version] = ["external.metrics.k8s.io", "v1beta1"];
  const apiVersion = `${group}/${version}`;
  const adapter = createServer(cluster.tls, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "https://127.0.0.1");
    const queues = /^queue in \((.*)\)$/.exec(searchParams.get("labelSelector") ?? "")?.[1].split(",") ?? [];
    const items = queues.map((queue) => ({ metricName: "dagwire_queue_demand", value: String(demand[queue]) }));
    const body = {
      [`/apis/${apiVersion}`]: { kind: "APIResourceList", groupVersion: apiVersion, resources: [] },
      [`/apis/${apiVersion}/namespaces/${namespace}/dagwire_queue_demand`]: {
        kind: "ExternalMetricValueList",
        apiVersion,
        items,
      },
    }[pathname];
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  });
  programs.onStop(() => adapter.close().closeAllConnections());
  const service = { namespace, name: "adapter", port: await listen(adapter) };
  const spec = { type: "ExternalName", externalName: "localhost" };
  await cluster.core.createNamespacedService({ namespace, body: { metadata: { name: service.name }, spec } });
  await cluster.config.makeApiClient(k8s.ApiregistrationV1Api).createAPIService({
    body: {
      metadata: { name: `${version}.${group}` },
      spec: { group, version, service, insecureSkipTLSVerify: true, groupPriorityMinimum: 100, versionPriority: 100 },
    },
  });
}

test("the cluster adds workers until their slots cover their queues, and an upgrade leaves them there", async () => {
  await serveDemand({ default: 500, mail: 25, sms: 20 });
  const values = { workers: { notify: { queues: ["mail", "sms"], concurrency: 10, autoscaling: { enabled: true } } } };
  await cluster.installChart(values);
  await expect.poll(async () => (await workers("notify")).replicas).toBe(5);
  await cluster.installChart({ ...values, image: { tag: "8" } });
  expect([(await workers("notify")).replicas, (await workers("default")).replicas]).toEqual([5, 2]);
});
