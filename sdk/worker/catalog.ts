import type { UploadedCode } from "../contract/code.js";
import type { Body, Definition, Manifest, TaskSpec, WorkerMessageOf } from "../contract/index.js";
import { undoOf } from "../contract/undo.js";
import type { Job } from "./executor.js";

export interface HostedDefinition extends Definition {
  manifest: Manifest;
}

export interface ImportError {
  /** Relative to the dags folder. */
  file: string;
  message: string;
}

/** What a worker offers. A definition that has not changed must stay the same object, or it is sent again. */
export interface Catalog
  extends Pick<WorkerMessageOf<"catalog">, "held" | "settling" | "lockfile" | "deploy" | "build"> {
  definitions: HostedDefinition[];
  /** The built-in operator kinds. Absent for a worker that executes no operators. */
  operators: Record<string, number> | undefined;
  importErrors: ImportError[];
  /** Stores the code of definitions that the server lacks. Never rejects. */
  upload?(digests: string[]): Promise<Record<string, UploadedCode>>;
}

const taskIndexes = new WeakMap<Manifest, Map<string, TaskSpec>>();

function taskOf(manifest: Manifest, taskId: string): TaskSpec | undefined {
  let index = taskIndexes.get(manifest);
  if (!index) {
    index = new Map(manifest.tasks.flatMap((task) => [undoOf(task) ?? [], task].flat()).map((task) => [task.id, task]));
    taskIndexes.set(manifest, index);
  }
  return index.get(taskId);
}

function bodiesOf({ tasks, alerts = [] }: Manifest): (Body | undefined)[] {
  return [...tasks, ...tasks.flatMap((task) => task.alerts ?? []), ...alerts].map(({ body }) => body);
}

/** One edition of a worker's catalog. */
export class Offer {
  private readonly manifests: Map<string, Manifest>;

  constructor(
    readonly id: number,
    readonly catalog: Catalog,
  ) {
    this.manifests = new Map(catalog.definitions.map(({ manifest }) => [manifest.id, manifest]));
  }

  /** False when the code that the job needs has gone since the server chose this worker. */
  covers({ run, code, task }: Job): boolean {
    if (code || (task.operator && !task.operator.local)) return true;
    const manifest = this.manifests.get(run.dagId);
    if (task.parse) return manifest !== undefined;
    const owner = manifest && task.taskId ? taskOf(manifest, task.taskId) : manifest;
    const body = task.alert ? owner?.alerts?.[task.alert.index]?.body : (owner as TaskSpec | undefined)?.body;
    return task.operator ? typeof body === "object" && body.kind === task.operator.kind : body === "function";
  }

  /**
   * `carried` has the definitions that the server has from this connection, and is kept up to date. It may yet turn
   * back those that have code, so they count only once it has answered.
   */
  message(carried: Set<HostedDefinition>, codes?: Record<string, UploadedCode>): WorkerMessageOf<"catalog"> {
    const { definitions: all, importErrors, held, settling, lockfile, deploy, build } = this.catalog;
    const kept = new Set(all);
    for (const definition of carried) if (!kept.has(definition)) carried.delete(definition);
    const definitions = all.filter((definition) => !carried.has(definition));
    if (!definitions.some(({ code }) => code)) for (const definition of definitions) carried.add(definition);
    return {
      type: "catalog",
      id: this.id,
      hosted: [...this.manifests.keys()],
      definitions,
      operators: this.operatorKinds(),
      importErrors,
      codes,
      held,
      settling,
      lockfile,
      deploy,
      build,
    };
  }

  /** Kinds that users define come with their DAGs' code. */
  private operatorKinds(): Record<string, number> {
    const builtIn = this.catalog.operators;
    if (!builtIn) return {};
    const own = new Map<string, number>();
    for (const body of [...this.manifests.values()].flatMap(bodiesOf)) {
      if (typeof body === "object" && body.local) own.set(body.kind, Math.max(body.version, own.get(body.kind) ?? 0));
    }
    return { ...Object.fromEntries(own), ...builtIn };
  }
}
