import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { MINUTE, SECOND } from "../../../sdk/contract/duration.js";
import { type Json, type Manifest, messageOf, type TaskRequest } from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import { answerFromEnvironment, secretsRevealed } from "../../../sdk/worker/secrets.js";
import type { PythonProcess } from "../../operators/python/process.js";
import type { KnownAssets } from "../assets.js";
import type { DagDescription, Surroundings } from "../description.js";
import { type Interpreter, NoAirflow } from "../interpreter.js";
import { describeLoadError } from "./errors.js";
import { loadFile, withinLoadTime } from "./load-file.js";
import { manifestOf } from "./manifest.js";
import type { ListIntervals } from "./schedule.js";

export type Inspection = {
  /** Every local file that decides the result. Some may not exist. */
  files: string[];
  /** Where the files' imports are looked for. */
  importRoots: string[];
  /** The result may change by itself, so the file is to be inspected again after this long. */
  againInMs?: number;
} & ({ error: string } | { dags: { manifest: Manifest; builtAt: number }[] });

export interface LoaderParts {
  interpreter(folder: string): Interpreter;
  assets: KnownAssets;
  lookUp?(request: TaskRequest): Promise<Json>;
}

/** As often as Airflow loads every file. */
const RELOAD_MS = 30 * SECOND;
/** Any file may depend on what cannot be seen, such as the date, or a database that a C library reads. */
const QUIET_RELOAD_MS = 5 * MINUTE;
/** Once a file has taken this long, the others go on beside it. */
const SLOW_MS = 2 * SECOND;
const BUILDS_DAG = /\bDAG\s*\(|^\s*@(dag|asset)\b/m;

/** Airflow's "safe mode", which spares a folder of plain scripts the start of Airflow. */
function mayHoldDags(text: string): boolean {
  const off = /^(f|false|0)$/i.test(process.env.AIRFLOW__CORE__DAG_DISCOVERY_SAFE_MODE ?? "");
  return off || (/airflow/i.test(text) && /dag|asset/i.test(text));
}

function ignoreFilesOf(folder: string, path: string): string[] {
  const parent = dirname(path);
  return [join(parent, ".airflowignore"), ...(parent.length > folder.length ? ignoreFilesOf(folder, parent) : [])];
}

/** A variable that was read while loading may have become a description, or a param's default. */
function withoutSecrets(dag: DagDescription, masker: Masker): DagDescription {
  const reveals = (value: unknown): boolean =>
    typeof value === "object" && value !== null
      ? Object.values(value).some(reveals)
      : masker.mask(String(value)) !== String(value);
  const text = (value: string | null): string | null => value && masker.mask(value);
  const params = Object.entries(dag.params).map(([name, param]) => [
    name,
    reveals(param) ? { schema: {}, description: text(param.description), default: undefined } : param,
  ]);
  const tasks = dag.tasks.map((task) => ({ ...task, doc_md: text(task.doc_md) }));
  const texts = {
    description: text(dag.description),
    doc_md: text(dag.doc_md),
    tags: dag.tags.map((tag) => masker.mask(tag)),
  };
  return { ...dag, ...texts, tasks, params: Object.fromEntries(params) };
}

/** Loads each DAG file in a fork of its own. */
export class Loader {
  private free = Math.min(4, availableParallelism());
  private readonly waiting: (() => void)[] = [];
  private listing: { folder: string; paths(): Promise<Set<string>> } | undefined;

  constructor(private readonly parts: LoaderParts) {}

  async inspect(folder: string, path: string): Promise<Inspection> {
    const listing = this.listSoon(folder);
    const text = await this.inTurn(() => readFile(path, "latin1").catch(() => ""));
    if (!mayHoldDags(text)) return { files: [path], importRoots: [], dags: [] };
    const base = { files: [path, ...ignoreFilesOf(folder, path)], importRoots: [] };
    try {
      if (!(await listing()).has(path)) return { ...base, dags: [] };
      const found = await this.inTurn(() => this.load(folder, path));
      return { ...found, files: [...new Set([...base.files, ...found.files])] };
    } catch (error) {
      if (error instanceof NoAirflow && !BUILDS_DAG.test(text)) return { ...base, dags: [] };
      return { ...base, error: messageOf(error) };
    }
  }

  /** Files that are inspected together share one walk of the folder, made when the first needs it. */
  private listSoon(folder: string): () => Promise<Set<string>> {
    if (this.listing?.folder !== folder) {
      let paths: Promise<Set<string>> | undefined;
      const list = async (): Promise<Set<string>> => {
        const { ready, root } = this.parts.interpreter(folder);
        await ready;
        return new Set(await root.call<string[]>("dagwire_loading", "list_files", { folder }));
      };
      this.listing = { folder, paths: () => (paths ??= list()) };
      setImmediate(() => {
        this.listing = undefined;
      });
    }
    return this.listing.paths;
  }

  private async inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.free-- <= 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    const result = work();
    let timer: NodeJS.Timeout | undefined;
    await Promise.race([result.catch(() => {}), new Promise((resolve) => (timer = setTimeout(resolve, SLOW_MS)))]);
    clearTimeout(timer);
    this.free++;
    this.waiting.shift()?.();
    return result;
  }

  private async load(folder: string, file: string): Promise<Inspection> {
    const interpreter = this.parts.interpreter(folder);
    const airflow = await interpreter.ready;
    const python = interpreter.fork();
    const masker = new Masker();
    const request = async (request: TaskRequest): Promise<Json> => {
      const reply = (await answerFromEnvironment(process.env, request)) ?? (await this.parts.lookUp?.(request)) ?? null;
      for (const secret of secretsRevealed(request, reply)) masker.add(secret);
      return reply;
    };
    const found = { files: [file], importRoots: [airflow.plugins, folder], againInMs: QUIET_RELOAD_MS };
    try {
      const channel = { request, mask: (secret: string) => masker.add(secret) };
      const loaded = await loadFile(python, { file, folder, liveFolder: folder }, airflow, channel, false);
      found.files = loaded.files.sort();
      if (loaded.looksOutside) found.againInMs = RELOAD_MS;
      // As Airflow does, so that no other file or task pays for these again.
      const modules = loaded.providerModules;
      if (modules.length > 0) interpreter.root.call("dagwire_loading", "import_ahead", { modules }).catch(() => {});
      if (loaded.errors.length > 0) throw new Error(loaded.errors.join("\n"));
      const dags = await this.define(
        python,
        loaded.dags.map((dag) => withoutSecrets(dag, masker)),
        airflow,
      );
      return { ...found, dags };
    } catch (error) {
      return { ...found, error: masker.mask(describeLoadError(error, python.lastOutput)) };
    } finally {
      await interpreter.end(python);
    }
  }

  private async define(python: PythonProcess, dags: DagDescription[], airflow: Surroundings) {
    const builtAt = Date.now();
    const definitions = [];
    for (const dag of dags) {
      const list: ListIntervals = (query) =>
        withinLoadTime(python, python.call("dagwire_loading", "list_intervals", { dag_id: dag.dag_id, ...query }));
      this.parts.assets.learn(dag);
      definitions.push({ manifest: await manifestOf(dag, airflow, list, builtAt), builtAt });
    }
    return definitions;
  }
}
