import type { V1Pod } from "@kubernetes/client-node";
import * as v from "valibot";
import { toMilliseconds } from "../../../../sdk/contract/duration.js";
import type { Json } from "../../../../sdk/contract/index.js";
import { FailTask, SkipTask } from "../../../../sdk/task/signals.js";
import { executor, type OperatorTask } from "../../executor.js";
import { parseIntegersExactly } from "../../hooks/sql/values.js";
import { checkpointOf } from "../remote-work.js";
import { type Cluster, openCluster } from "./cluster.js";
import { PodSecret } from "./pod-secret.js";
import { ATTEMPT_LABEL, buildPod, podArgs, RESULT_PATH, TASK_LABEL, taskKey } from "./pod-spec.js";
import { containerState, describeFailure, hasEnded, nameOf, ownExitCode } from "./pod-status.js";
import { followPod, removeRunning } from "./pod-watch.js";

const CLEAR_UP_MS = 5_000;
/** The node keeps only the last 4,096 bytes of the file, and of a pod with many containers less. */
const MAX_RESULT_BYTES = 4_096;

const Args = v.strictObject({
  ...podArgs,
  namespace: v.optional(v.string()),
  startupTimeout: v.optional(v.string(), "10m"),
  keepPod: v.optional(v.picklist(["never", "on_failure", "always"]), "never"),
  skipOnExitCode: v.optional(v.union([v.number(), v.array(v.number())]), []),
  connection: v.optional(v.string(), "kubernetes_default"),
});

/** What a retry must know: the pod that was started and, once it has succeeded, its result. */
interface Progress {
  pod: string;
  namespace?: string;
  result?: Json;
}

function parseResult(message = ""): Json {
  const advice = `Write JSON of less than ${MAX_RESULT_BYTES} bytes, such as the place of a larger result`;
  const refusal = new FailTask(`The pod succeeded, but ${RESULT_PATH} is too long or is not JSON. ${advice}.`);
  if (Buffer.byteLength(message) >= MAX_RESULT_BYTES) throw refusal;
  try {
    return parseIntegersExactly(message.trim() || "null");
  } catch {
    throw refusal;
  }
}

type PodOptions = v.InferOutput<typeof Args>;

function skips(pod: V1Pod, { skipOnExitCode }: PodOptions): boolean {
  return [skipOnExitCode].flat().includes(ownExitCode(pod) ?? Number.NaN);
}

function failed(pod: V1Pod, args: PodOptions): boolean {
  return hasEnded(pod) && ownExitCode(pod) !== 0 && !skips(pod, args);
}

function isKept(pod: V1Pod, args: PodOptions): boolean {
  return hasEnded(pod) && (args.keepPod === "always" || (args.keepPod === "on_failure" && failed(pod, args)));
}

async function removeEarlier(pods: V1Pod[], args: PodOptions, cluster: Cluster, task: OperatorTask): Promise<void> {
  await removeRunning(pods, cluster, task);
  for (const pod of pods.filter((each) => !isKept(each, args))) await cluster.delete(nameOf(pod));
}

async function removeLostPods(args: PodOptions, task: OperatorTask): Promise<undefined> {
  // An attempt notes its pod before it creates it.
  const lost = await checkpointOf(task).get<Progress>();
  if (!lost) return;
  const namespace = lost.namespace ?? (await task.render("namespace", args.namespace));
  const cluster = await openCluster(task.context, args.connection, namespace);
  const pods = await cluster.list(`${TASK_LABEL}=${taskKey(task)}`);
  // The task may have been cleared and started again meanwhile.
  const earlier = pods.filter((pod) => Number(pod.metadata?.labels?.[ATTEMPT_LABEL]) <= task.context.attempt);
  await removeEarlier(earlier, args, cluster, task);
}

export const kubernetesPod = executor(Args, async (args, task) => {
  if (task.cleanUp) return removeLostPods(args, task);
  const { context } = task;
  const attempt = String(context.attempt);
  const checkpoint = checkpointOf(task);
  const startupMs = toMilliseconds(args.startupTimeout, "startupTimeout");
  const key = taskKey(task);
  const secret = new PodSecret(task);
  const wanted = await buildPod(args, task, key, secret);
  const chosenNamespace = await task.render("namespace", args.namespace);
  task.beforeActing?.();
  const cluster = await openCluster(context, args.connection, chosenNamespace);
  const { namespace } = cluster;

  // Clearing a task drops its checkpoint, so a cleared task never takes an old pod for its own.
  const earlier = await checkpoint.get<Progress>();
  const pods = await cluster.list(`${TASK_LABEL}=${key}`);
  const adopted = pods.find(
    (pod) => nameOf(pod) === earlier?.pod && !pod.metadata?.deletionTimestamp && !failed(pod, args),
  );
  if (earlier?.result !== undefined && !adopted) return earlier.result;
  await removeEarlier(
    pods.filter((pod) => pod !== adopted),
    args,
    cluster,
    task,
  );

  const name = nameOf(adopted ?? wanted);
  context.onEnd(async () => {
    const clearing = cluster.forAtMost(CLEAR_UP_MS);
    const pod = await clearing.read(name);
    // A worker that was given up for lost must not delete the pod that a retry has adopted.
    if (!pod || pod.metadata?.labels?.[ATTEMPT_LABEL] !== attempt || isKept(pod, args)) return;
    await clearing.delete(name);
    context.log(`Deleted the pod ${name}.`);
  });
  if (adopted) {
    context.log(`Re-attaching to the pod ${cluster.namespace}/${name}.`);
    await cluster.setLabel(name, ATTEMPT_LABEL, attempt);
  } else {
    await checkpoint.set({ pod: name, namespace } satisfies Progress);
    context.log(`Creating the pod ${cluster.namespace}/${name}.`);
    // A cancellation does not cut this short: a pod that appeared after the clearing up would run on.
    context.signal.throwIfAborted();
    await cluster.forAtMost(60_000).create(wanted);
  }
  // The node waits for the Secret. Made before its pod, it would be left behind by a worker that died in between.
  const owner = secret.isNeeded && (await cluster.read(name));
  if (owner) await cluster.createSecret(secret.ownedBy(owner));

  const pod = await followPod(name, startupMs, cluster, task);
  if (skips(pod, args)) throw new SkipTask(`The pod exited with code ${containerState(pod)?.terminated?.exitCode}.`);
  if (failed(pod, args)) throw new Error(`The pod ${name} failed: ${describeFailure(pod) || "no reason was given"}`);
  const result = parseResult(containerState(pod)?.terminated?.message);
  await checkpoint.set({ pod: name, namespace, result } satisfies Progress);
  return result;
});
