import type { ServerResponse } from "node:http";
import { createServer } from "node:https";
import type { V1Pod } from "@kubernetes/client-node";
import { expect } from "vitest";
import { listen, type Programs } from "../support/programs.js";
import type { TestCluster } from "./cluster.js";

interface Log {
  lines: { at: string; text: string }[];
  readers: Set<ServerResponse>;
  ended: boolean;
}

/** Stands in for a node: the test says what each container does, and the API server fetches its log from here. */
export async function startNode(programs: Programs, cluster: TestCluster) {
  const logs = new Map<string, Log>();
  const kubelet = createServer(cluster.tls, (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "https://127.0.0.1");
    const log = logs.get(pathname.split("/")[3]);
    const since = Date.parse(searchParams.get("sinceTime") ?? "1970");
    response.flushHeaders();
    for (const { at, text } of log.lines) if (Date.parse(at) >= since) response.write(`${at} ${text}`);
    if (log.ended) response.end();
    else log.readers.add(response);
  });
  programs.onStop(() => kubelet.close().closeAllConnections());
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: await listen(kubelet) } },
  };
  await cluster.core.createNode({ body: { metadata: { name: "node" }, status } });

  const podsOf = async (runId: string) =>
    (await cluster.core.listNamespacedPod({ namespace: "dagwire-tasks" })).items.filter(
      ({ metadata }) => metadata.annotations["dagwire/run-id"] === runId,
    );

  function control(pod: V1Pod) {
    const log: Log = { lines: [], readers: new Set(), ended: false };
    logs.set(pod.metadata.name, log);
    const setState = (phase: string, state: object, more = {}) =>
      cluster.setStatus(pod, {
        phase,
        ...more,
        containerStatuses: [{ name: "base", image: "image", imageID: "", ready: false, restartCount: 0, state }],
      });
    const hangUp = () => {
      for (const reader of log.readers) reader.end();
      log.readers.clear();
    };
    return {
      pod,
      hangUp,
      wait: (reason: string) => setState("Pending", { waiting: { reason } }),
      start: () => setState("Running", { running: {} }),
      print(text: string, at = new Date().toISOString()) {
        log.lines.push({ at, text });
        for (const reader of log.readers) reader.write(`${at} ${text}`);
      },
      exit(exitCode: number, details: { message?: string; reason?: string } = {}, podStatus = {}) {
        log.ended = true;
        hangUp();
        return setState(exitCode === 0 ? "Succeeded" : "Failed", { terminated: { exitCode, ...details } }, podStatus);
      },
    };
  }

  return {
    podsOf,
    /** Waits for a run's next pod, and takes it. */
    async take(runId: string) {
      const unbound = async () => (await podsOf(runId)).find(({ spec }) => !spec.nodeName);
      await expect.poll(unbound).toBeDefined();
      const pod = await unbound();
      await cluster.bind(pod);
      return control(pod);
    },
  };
}
