import type { V1EnvVar, V1Pod, V1Secret } from "@kubernetes/client-node";
import type { OperatorTask } from "../../executor.js";

/** Keeps the task's secrets out of its pod's spec, which more people may read. They go in a Secret of the pod's name. */
export class PodSecret {
  private readonly values: Record<string, string> = {};

  constructor(private readonly task: OperatorTask) {}

  get isNeeded(): boolean {
    return Object.keys(this.values).length > 0;
  }

  /** What to write in a command, an argument or a variable so that the container gets exactly this text. */
  async write(text: string): Promise<string> {
    // Kubernetes replaces `$(NAME)` with a variable's value, and `$$` with `$`.
    if (!(await this.task.request({ op: "holdsSecret", text }))) return text.replaceAll("$", () => "$$");
    const name = `DAGWIRE_SECRET_${Object.keys(this.values).length}`;
    this.values[name] = text;
    return `$(${name})`;
  }

  /** They must come before the variables that name them. */
  variables(podName: string): V1EnvVar[] {
    return Object.keys(this.values).map((key) => ({ name: key, valueFrom: { secretKeyRef: { name: podName, key } } }));
  }

  /** The cluster deletes it with its pod. */
  ownedBy({ metadata: { name = "", uid = "" } = {} }: V1Pod): V1Secret {
    const ownerReferences = [{ apiVersion: "v1", kind: "Pod", name, uid }];
    return { metadata: { name, ownerReferences }, immutable: true, stringData: this.values };
  }
}
