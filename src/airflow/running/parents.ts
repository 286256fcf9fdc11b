import { LRUCache } from "lru-cache";
import { MINUTE } from "../../../sdk/contract/duration.js";
import type { Channel } from "../../operators/python/airflow-messages.js";
import type { PythonProcess } from "../../operators/python/process.js";
import type { KnownAssets } from "../assets.js";
import type { Interpreter } from "../interpreter.js";
import { type FileSource, loadFile } from "../loading/load-file.js";
import { DagGraph } from "./graph.js";

export interface DagSource extends FileSource {
  /** Changes with the code. */
  digest: string;
}

export interface Prepared {
  /** It has loaded the DAG's file, and is the caller's to end. */
  python: PythonProcess;
  graphs: Map<string, DagGraph>;
}

/** Whoever needs a process. It answers for the file while that loads. */
export interface Taker extends Channel {
  /** Hears of each process that works for it, and of the end of that. */
  adopt(python: PythonProcess | undefined): void;
}

/** Functions whose value is new at each call. Attempts that shared one could share a job's id or a table's name. */
const NEW_EACH_TIME =
  /(^|\.)(now|utcnow|datetime\.today|time|time_ns|urandom|token_(hex|bytes|urlsafe)|uuid\d|mk[ds]?temp|getpid)$/;

/** A process that has loaded one file, and is forked for each attempt. */
class Parent {
  retired = false;
  /** Forked ahead of need. */
  private spare: PythonProcess | undefined;

  constructor(
    private readonly interpreter: Interpreter,
    private readonly loaded: Prepared,
  ) {
    loaded.python.write = () => {};
    loaded.python.exited.then(() => this.retire());
  }

  fork(): Prepared {
    const { interpreter, loaded, spare } = this;
    const python = spare && spare.exit === undefined ? spare : interpreter.fork(loaded.python);
    this.spare = interpreter.fork(loaded.python);
    return { ...loaded, python };
  }

  /** It stays for as long as its forks do, since it reports their ends. */
  async retire(): Promise<void> {
    if (this.retired) return;
    this.retired = true;
    if (this.spare) await this.interpreter.end(this.spare);
    await Promise.all([...this.loaded.python.forks.values()].map(({ exited }) => exited));
    await this.interpreter.end(this.loaded.python);
  }
}

/** Gives each attempt a fresh process that has its DAG loaded. */
export class Parents {
  /** Undefined for a file that each attempt must load for itself, as in Airflow. */
  private readonly parents = new LRUCache<string, Promise<Parent | undefined>>({
    max: 16,
    ttl: MINUTE,
    ttlAutopurge: true,
    dispose: (parent) => parent.then((found) => found?.retire()),
  });

  constructor(
    private readonly interpreter: Interpreter,
    private readonly assets: KnownAssets,
  ) {}

  async take(source: DagSource, taker: Taker): Promise<Prepared> {
    // A file's top level may read the date, so what it built serves only within that minute.
    const key = JSON.stringify([source.digest, source.file, Math.floor(Date.now() / MINUTE)]);
    const known = this.parents.get(key);
    if (!known) return this.loadFirst(key, source, taker);
    const parent = await known;
    if (!parent) return this.load(source, taker);
    if (!parent.retired) return parent.fork();
    if (this.parents.peek(key) === known) this.parents.delete(key);
    return this.take(source, taker);
  }

  private async loadFirst(key: string, source: DagSource, taker: Taker): Promise<Prepared> {
    const loading = this.load(source, taker).then((loaded) => {
      if (!loaded.shareable) return { own: loaded, parent: undefined };
      const parent = new Parent(this.interpreter, loaded);
      taker.adopt(undefined);
      return { own: parent.fork(), parent };
    });
    this.parents.set(
      key,
      loading.then(
        ({ parent }) => parent,
        () => undefined,
      ),
      { ttl: MINUTE - (Date.now() % MINUTE) },
    );
    return (await loading).own;
  }

  private async load(source: DagSource, taker: Taker): Promise<Prepared & { shareable: boolean }> {
    const airflow = await this.interpreter.ready;
    const python = this.interpreter.fork();
    taker.adopt(python);
    const { dags, errors, calls, looksOutside, keepsState } = await loadFile(python, source, airflow, taker, true);
    if (errors.length > 0) throw new Error(`The DAG's file failed to load: ${errors.join("\n")}`);
    for (const dag of dags) this.assets.learn(dag);
    const graphs = new Map(dags.map((dag) => [dag.dag_id, new DagGraph(dag)]));
    const shareable = !looksOutside && !keepsState && !calls.some((name) => NEW_EACH_TIME.test(name));
    return { python, graphs, shareable };
  }
}
