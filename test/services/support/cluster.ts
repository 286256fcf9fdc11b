import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as k8s from "@kubernetes/client-node";
import { freePort } from "../../support/ports.js";
import { installed, makeCertificate, type Programs } from "./programs.js";

const MANIFESTS = join(import.meta.dirname, "../../../deploy/kubernetes");
const CONTROLLERS = "serviceaccount,statefulset,deployment,replicaset";

function readManifests() {
  const read = (file: string) => k8s.loadAllYaml(readFileSync(join(MANIFESTS, file), "utf8"));
  return read("kustomization.yaml")[0].resources.flatMap(read);
}

/** A control plane on loopback with no nodes, and with everything in deploy/kubernetes applied. */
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

  const objects = k8s.KubernetesObjectApi.makeApiClient(config);
  const manifests = readManifests();
  for (const manifest of manifests) {
    // Applying on the server refuses unknown fields.
    await objects.patch(manifest, undefined, undefined, "test", true, k8s.PatchStrategy.ServerSideApply);
  }
  const controllerFlags = [
    `--kubeconfig=${kubeconfig}`,
    "--bind-address=127.0.0.1",
    "--secure-port=0",
    "--leader-elect=false",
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
    manifests,
    /** With no more rights than the manifests give to workers. */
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
