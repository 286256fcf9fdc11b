import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { V1EnvVar, V1Pod } from "@kubernetes/client-node";
import * as v from "valibot";
import { DagwireError } from "../../../../sdk/contract/index.js";
import type { OperatorTask } from "../../executor.js";
import type { PodSecret } from "./pod-secret.js";

export const CONTAINER = "base";
export const RESULT_PATH = "/airflow/xcom/return.json";
/** The same on the pods of every attempt of one task instance. */
export const TASK_LABEL = "dagwire/task";
/** The attempt that answers for the pod now. */
export const ATTEMPT_LABEL = "dagwire/attempt";

const SHELL = /^(ba|da|a|k|z)?sh$/;
const INTERPRETER = /^(python[\d.]*|node|perl|ruby)$/;

const Strings = v.optional(v.record(v.string(), v.string()));
const Fields = v.optional(v.record(v.string(), v.unknown()));

export const podArgs = {
  image: v.string(),
  command: v.optional(v.array(v.string()), []),
  args: v.optional(v.array(v.string()), []),
  env: v.optional(v.record(v.string(), v.union([v.string(), v.strictObject({ secret: v.string(), key: v.string() })]))),
  resources: v.optional(v.strictObject({ requests: Strings, limits: Strings })),
  labels: Strings,
  annotations: Strings,
  container: Fields,
  spec: v.optional(v.looseObject({ containers: v.optional(v.never("must go in initContainers, as sidecars")) })),
};

type PodArgs = v.InferOutput<v.ObjectSchema<typeof podArgs, undefined>>;

/** Identifies the task instance in 32 characters that a label may hold. */
export function taskKey({ context, alert }: OperatorTask): string {
  const { dagId, runId, taskId, mapIndex } = context;
  const identity = JSON.stringify([dagId, runId, taskId, mapIndex, alert && crypto.randomUUID()]);
  return createHash("sha256").update(identity).digest("hex").slice(0, 32);
}

/** The word that is a program's source, as in `sh -c SCRIPT`. */
function scriptIn(words: string[]): { at: number; shell: boolean } | undefined {
  const names = words.map((word) => posix.basename(word));
  const program = names.findIndex((name) => SHELL.test(name) || INTERPRETER.test(name));
  const shell = SHELL.test(names[program] ?? "");
  const flag = shell ? /^-[a-z]*c[a-z]*$/ : /^(-[ceEp]|--eval|--print)$/;
  let flagged = false;
  for (let at = program + 1; program >= 0 && at < words.length; at++) {
    const word = words[at] as string;
    flagged ||= flag.test(word);
    const isOption = /^[-+]/.test(word) || /^[-+][a-z]*o$/.test(words[at - 1] as string);
    if (!isOption) return flagged ? { at, shell } : undefined;
  }
  return undefined;
}

async function renderWords(
  { command, args }: PodArgs,
  task: OperatorTask,
  secret: PodSecret,
): Promise<{ command: string[]; args: string[] }> {
  const words = [...command, ...args];
  const script = scriptIn(words);
  if (script && !script.shell && /\{\{(?![^}]*\|\s*safe\s*-?\}\})/.test(words[script.at] as string)) {
    const advice = "Pass the value as a further argument or in env, or mark it with the safe filter";
    throw new DagwireError("INVALID_DAG", `A value cannot be kept as text inside a program's source. ${advice}.`);
  }
  const rendered: string[] = [];
  for (const [at, word] of words.entries()) {
    const name = at < command.length ? `command.${at}` : `args.${at - command.length}`;
    rendered.push(
      await secret.write(await task.render(name, word, script?.shell && script.at === at ? "shell" : "text")),
    );
  }
  return { command: rendered.slice(0, command.length), args: rendered.slice(command.length) };
}

async function renderEnv({ env = {} }: PodArgs, task: OperatorTask, secret: PodSecret): Promise<V1EnvVar[]> {
  const variables: V1EnvVar[] = [];
  for (const [name, value] of Object.entries(await task.render("env", env))) {
    if (typeof value === "string") variables.push({ name, value: await secret.write(value) });
    else variables.push({ name, valueFrom: { secretKeyRef: { name: value.secret, key: value.key } } });
  }
  return variables;
}

export async function buildPod(args: PodArgs, task: OperatorTask, key: string, secret: PodSecret): Promise<V1Pod> {
  const { dagId, runId, taskId, mapIndex, attempt } = task.context;
  const stem = `${dagId}-${taskId}`
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 36)
    .replace(/^-|-$/g, "");
  const name = `${stem || "task"}-${key.slice(0, 16)}-${attempt}`;
  const container = {
    image: await task.render("image", args.image),
    ...(await renderWords(args, task, secret)),
    env: await renderEnv(args, task, secret),
    resources: args.resources,
    ...args.container,
    name: CONTAINER,
    terminationMessagePath: RESULT_PATH,
    terminationMessagePolicy: "File",
  };
  return {
    metadata: {
      name,
      labels: {
        ...(await task.render("labels", args.labels)),
        "app.kubernetes.io/managed-by": "dagwire",
        [TASK_LABEL]: key,
        [ATTEMPT_LABEL]: String(attempt),
      },
      annotations: {
        ...(await task.render("annotations", args.annotations)),
        "dagwire/dag-id": dagId,
        "dagwire/run-id": runId,
        "dagwire/task-id": taskId,
        "dagwire/map-index": String(mapIndex),
      },
    },
    spec: {
      ...args.spec,
      restartPolicy: "Never",
      containers: [{ ...container, env: [...secret.variables(name), ...container.env] }],
    },
  };
}
