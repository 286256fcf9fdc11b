import type { V1ContainerState, V1Pod } from "@kubernetes/client-node";
import { CONTAINER } from "./pod-spec.js";

export function nameOf(pod: V1Pod): string {
  return pod.metadata?.name as string;
}

export function containerState(pod: V1Pod): V1ContainerState | undefined {
  return pod.status?.containerStatuses?.find(({ name }) => name === CONTAINER)?.state;
}

/**
 * The node reports a container's end before the pod's, and only the latter tells of an eviction. But the pod never ends
 * if a webhook has given it a further container that runs on.
 */
export function hasEnded(pod: V1Pod): boolean {
  if (["Succeeded", "Failed"].includes(pod.status?.phase ?? "")) return true;
  return Boolean(containerState(pod)?.terminated) && (pod.spec?.containers.length ?? 0) > 1;
}

function disruptionOf({ status }: V1Pod): { reason?: string; message?: string } | undefined {
  return status?.conditions?.find(({ type, status }) => type === "DisruptionTarget" && status === "True");
}

/** The code that the program chose. One that the cluster stopped may exit with any, 0 included, so it has none. */
export function ownExitCode(pod: V1Pod): number | undefined {
  const ended = containerState(pod)?.terminated;
  const stopped = pod.status?.reason || pod.metadata?.deletionTimestamp || disruptionOf(pod);
  const overruled = ended?.reason === "OOMKilled" || (ended?.exitCode === 0 && pod.status?.phase === "Failed");
  return stopped || overruled ? undefined : ended?.exitCode;
}

function statusesOf({ status }: V1Pod): { name: string; state?: V1ContainerState }[] {
  return [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
}

/** Whether the pod is getting on: its own container has started, or a step before it is running. */
export function isUnderWay(pod: V1Pod): boolean {
  const sidecars = pod.spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy).map(({ name }) => name);
  return statusesOf(pod).some(({ name, state }) => state?.running && !sidecars?.includes(name));
}

function describe(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(": ");
}

/** Its phase, and what it waits for. */
export function describeProgress(pod: V1Pod): string {
  const waiting = statusesOf(pod).find(({ state }) => state?.waiting)?.state?.waiting;
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const cause = waiting ?? unscheduled;
  return describe(pod.status?.phase ?? "Pending", cause?.reason, cause?.message);
}

export function describeFailure(pod: V1Pod): string {
  const statuses = statusesOf(pod).filter(({ state }) => state?.terminated);
  const own = statuses.find(({ name }) => name === CONTAINER);
  const { name, state } = statuses.findLast(({ state }) => state?.terminated?.exitCode) ?? own ?? {};
  const ended = state?.terminated;
  const cause = pod.status?.reason ? pod.status : disruptionOf(pod);
  return describe(
    cause ? describe(cause.reason, cause.message) : Boolean(pod.metadata?.deletionTimestamp) && "it was deleted",
    ended && `the container ${name} exited with code ${ended.exitCode}`,
    !["Error", "Completed"].includes(ended?.reason ?? "") && ended?.reason,
    ended?.message,
  );
}
