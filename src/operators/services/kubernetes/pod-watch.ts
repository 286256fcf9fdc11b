import { setTimeout as sleep } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import { FailTask } from "../../../../sdk/task/signals.js";
import type { OperatorTask } from "../../executor.js";
import type { Cluster } from "./cluster.js";
import { PodLog } from "./pod-log.js";
import { containerState, describeProgress, hasEnded, isUnderWay, nameOf } from "./pod-status.js";

const MAX_POLL_MS = 2_000;

/** No two pods of a task instance run at once, so one that cannot be adopted is deleted and waited for. */
export async function removeRunning(pods: V1Pod[], cluster: Cluster, { context }: OperatorTask): Promise<void> {
  for (const name of pods.filter((pod) => !hasEnded(pod)).map(nameOf)) {
    context.log(`Waiting for the earlier pod ${name} to be deleted.`);
    await cluster.delete(name);
    for (let pod = await cluster.read(name); pod && !hasEnded(pod); pod = await cluster.read(name)) {
      await sleep(MAX_POLL_MS / 2, undefined, { signal: context.signal });
    }
  }
}

export async function followPod(name: string, startupMs: number, cluster: Cluster, task: OperatorTask): Promise<V1Pod> {
  const { context } = task;
  let deadline = Date.now() + startupMs;
  let progress = "";
  let log: PodLog | undefined;
  context.onEnd(() => log?.close());
  for (let pause = 100; ; pause = Math.min(pause * 1.5, MAX_POLL_MS)) {
    const pod = await cluster.read(name);
    if (!pod) throw new Error(`The pod ${name} was deleted before it finished.`);
    const state = containerState(pod);
    if (state?.running || state?.terminated) log ??= new PodLog(cluster, name, task.write);
    if (hasEnded(pod)) {
      await log?.drain();
      return pod;
    }
    const now = describeProgress(pod);
    if (now !== progress) context.log(`The pod is ${now}`);
    progress = now;
    if (state?.waiting?.reason === "InvalidImageName") throw new FailTask(`The pod ${name} cannot start. It is ${now}`);
    if (log || isUnderWay(pod)) deadline = Date.now() + startupMs;
    if (Date.now() > deadline) throw new Error(`The pod ${name} did not start within its startupTimeout. It is ${now}`);
    await sleep(pause, undefined, { signal: context.signal });
  }
}
