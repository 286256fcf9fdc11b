import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as k8s from "@kubernetes/client-node";
import { freePort } from "../../support/ports.js";
import { installed, makeCertificate, type Programs } from "../support/programs.js";

const CHART = join(import.meta.dirname, "../../../deploy/chart");
const CONTROLLERS = "serviceaccount,statefulset,deployment,replicaset,horizontalpodautoscaling";

/** A control plane on loopback with no nodes, and with the chart installed in the namespace `dagwire`. */
export async function startCluster(programs: Programs) {
  const folder = programs.folder();
  const [tokens, kubeconfig] = ["tokens.csv", "kubeconfig"].map((name) => join(folder, name));
  const { certFile, keyFile } = await makeCertificate(folder);
  const tls = { cert: readFileSync(certFile, "utf8"), key: readFileSync(keyFile, "utf8") };
  writeFileSync(tokens, "admin-token,admin,admin,system:masters\n");

  const etcd = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const etcdFlags = [
    `--data-dir=${folder}/etcd`,
    "--unsafe-no-fsync",
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
  ];
  await programs.start(installed("servers/bin/etcd"), etcdFlags, async () => (await fetch(`${etcd}/health`)).ok);

  const port = await freePort();
  const server = `https://127.0.0.1:${port}`;
  const config = new k8s.KubeConfig();
  config.loadFromClusterAndUser(
    { name: "test", server, caFile: certFile, skipTLSVerify: false },
    { name: "admin", token: "admin-token" },
  );
  writeFileSync(kubeconfig, config.exportConfig());
  const core = config.makeApiClient(k8s.CoreV1Api);
  const apiFlags = [
    "--bind-address=127.0.0.1",
    "--advertise-address=127.0.0.1",
    // The usual reconciler refuses a loopback address.
    "--endpoint-reconciler-type=none",
    `--secure-port=${port}`,
    `--etcd-servers=${etcd}`,
    `--tls-cert-file=${certFile}`,
    `--tls-private-key-file=${keyFile}`,
    `--token-auth-file=${tokens}`,
    "--authorization-mode=RBAC",
    `--service-account-issuer=${server}`,
    `--service-account-key-file=${keyFile}`,
    `--service-account-signing-key-file=${keyFile}`,
    "--service-cluster-ip-range=10.96.0.0/24",
    "--kubelet-preferred-address-types=InternalIP",
  ];
  const startApi = () =>
    programs.start(installed("servers/bin/kube-apiserver"), apiFlags, () => core.readNamespace({ name: "default" }));
  let api = await startApi();

  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  await core.createNamespace({ body: { metadata: { name: "dagwire", labels } } });
  /** Installs or upgrades. Helm applies on the server, which refuses unknown fields. */
  async function installChart(values: object = {}) {
    writeFileSync(join(folder, "values.json"), JSON.stringify(values));
    const args = ["upgrade", "--install", "dagwire", CHART, "--namespace=dagwire", "--values=values.json"];
    const env = { HOME: folder, KUBECONFIG: kubeconfig };
    await promisify(execFile)(installed("helm/bin/helm"), args, { cwd: folder, env });
  }
  await installChart();
  const controllerFlags = [
    `--kubeconfig=${kubeconfig}`,
    "--bind-address=127.0.0.1",
    "--secure-port=0",
    "--leader-elect=false",
    "--horizontal-pod-autoscaler-sync-period=1s",
    `--controllers=${CONTROLLERS}`,
  ];
  await programs.start(installed("servers/bin/kube-controller-manager"), controllerFlags, () =>
    core.readNamespacedServiceAccount({ namespace: "dagwire-tasks", name: "default" }),
  );

  const { status } = await core.createNamespacedServiceAccountToken({
    namespace: "dagwire",
    name: "dagwire-worker",
    body: { spec: { audiences: [] } },
  });
  return {
    config,
    core,
    tls,
    kubeconfig,
    installChart,
    /** With no more rights than the chart gives to workers. */
    connection: {
      type: "kubernetes",
      host: server,
      password: status?.token,
      extra: { ca_cert: tls.cert, namespace: "dagwire-tasks" },
    },
    async restartApi() {
      await api.stop();
      api = await startApi();
    },
    setStatus: ({ metadata }: k8s.V1Pod, status: object) =>
      core.patchNamespacedPodStatus(
        { namespace: metadata.namespace, name: metadata.name, body: { status } },
        k8s.setHeaderOptions("Content-Type", k8s.PatchStrategy.MergePatch),
      ),
    /** What a node does once a deleted pod's containers have stopped. */
    remove: ({ metadata }: k8s.V1Pod) =>
      core.deleteNamespacedPod({ namespace: metadata.namespace, name: metadata.name, gracePeriodSeconds: 0 }),
    bind: ({ metadata }: k8s.V1Pod) =>
      core.createNamespacedPodBinding({
        namespace: metadata.namespace,
        name: metadata.name,
        body: { metadata: { name: metadata.name }, target: { name: "node" } },
      }),
  };
}

export type TestCluster = Awaited<ReturnType<typeof startCluster>>;
