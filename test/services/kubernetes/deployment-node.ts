import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import { freePort } from "../../support/ports.js";
import { CLI } from "../support/dags.js";
import { installed, type Programs } from "../support/programs.js";
import type { TestCluster } from "./cluster.js";

/**
 * Stands in for a node of the namespace `dagwire`. It runs each pod's real program on loopback, reports it ready once
 * its own probe passes, and sends SIGTERM when the pod is deleted.
 */
export async function runPods(programs: Programs, cluster: TestCluster, dags: string) {
  const { core } = cluster;
  const namespace = "dagwire";
  const serverPorts = { "dagwire-server-0": await freePort(), "dagwire-server-1": await freePort() };
  const local = (text: string) =>
    text.replace(/(dagwire-server-\d):4800/g, (_, name) => `127.0.0.1:${serverPorts[name]}`);
  const urls = new Map<string, string>();
  const faults: unknown[] = [];

  async function commandOf({ spec }: V1Pod, port: number) {
    const [container] = spec.containers;
    const folder = programs.folder();
    if (container.name === "haproxy") {
      const { data } = await core.readNamespacedConfigMap({ namespace, name: spec.volumes[0].configMap.name });
      writeFileSync(
        join(folder, "haproxy.cfg"),
        local(data["haproxy.cfg"]).replace("bind :4800", `bind 127.0.0.1:${port}`),
      );
      return {
        program: installed("/usr/sbin/haproxy"),
        args: ["-db", "-n", "100", "-f", join(folder, "haproxy.cfg")],
        env: {},
      };
    }
    const { data } = await core.readNamespacedSecret({ namespace, name: container.envFrom[0].secretRef.name });
    const secrets = Object.entries(data).map(([name, value]) => [name, atob(value)]);
    const variables = (container.env ?? []).map(({ name, value }) => [name, local(value)]);
    const places = { "0.0.0.0": "127.0.0.1", 4800: String(port), "/data": folder, "/app/dags": dags };
    const args = container.args.map((arg) => places[arg] ?? arg);
    return { program: process.execPath, args: [CLI, ...args], env: Object.fromEntries([...secrets, ...variables]) };
  }

  async function start(pod: V1Pod) {
    await cluster.bind(pod);
    const port = serverPorts[pod.metadata.name] ?? (await freePort());
    const url = `http://127.0.0.1:${port}`;
    const probe = pod.spec.containers[0].readinessProbe?.httpGet.path;
    const { program, args, env } = await commandOf(pod, port);
    const running = await programs.start(program, args, async () => !probe || (await fetch(url + probe)).ok, { env });
    running.exited.then(() => {
      if (!stopped && !stopping.has(pod.metadata.uid)) faults.push(`${pod.metadata.name} ended:\n${running.output()}`);
    });
    urls.set(pod.metadata.name, url);
    await cluster.setStatus(pod, {
      phase: "Running",
      conditions: [{ type: "Ready", status: "True", lastTransitionTime: new Date() }],
    });
    return running;
  }

  const started = new Map<string, ReturnType<typeof start>>();
  const stopping = new Set<string>();
  async function tend(pod: V1Pod) {
    const { uid, deletionTimestamp } = pod.metadata;
    if (!started.has(uid)) await started.set(uid, start(pod)).get(uid);
    if (!deletionTimestamp || stopping.has(uid)) return;
    stopping.add(uid);
    const running = await started.get(uid);
    const [code] = await running.stop("SIGTERM");
    if (code !== 0) throw new Error(`${pod.metadata.name} exited with ${code}:\n${running.output()}`);
    await cluster.remove(pod);
  }

  let stopped = false;
  const loop = (async () => {
    for (; !stopped; await sleep(250)) {
      for (const pod of (await core.listNamespacedPod({ namespace })).items)
        tend(pod).catch((fault) => faults.push(fault));
    }
  })();
  return {
    faults,
    urlOf: (prefix: string) => [...urls].find(([name]) => name.startsWith(prefix))?.[1],
    stop() {
      stopped = true;
      return loop;
    },
  };
}
