import type { Version } from "../../store/versions.js";
import type { Pass } from "../pass/pass.js";
import { type Catalog, jsonOrNull } from "./catalog.js";
import type { ImportErrors } from "./import-errors.js";

/** After a start, workers with newer code get this long to come back before older code counts as a rollback. */
const ROLLBACK_GRACE_MS = 3_000;

/** The code that one worker has. */
export class Host {
  source: string | undefined;
  /** It has sent a catalog on its present connection. */
  ready = false;
  draining = false;
  hosted = new Map<string, Version>();
  /** The DAGs that it has but cannot host at present, because their definition was rejected. */
  rejected = new Set<string>();
  /** The operator kinds that it executes, each with its newest version. */
  operators = new Map<string, number>();
}

/** Decides which version of each DAG is current, from the code that live workers have. */
export class Hosts {
  readonly #pass: Pass;
  readonly #catalog: Catalog;
  readonly #importErrors: ImportErrors;
  readonly #live = new Set<Host>();
  readonly #graceUntil: number;

  constructor(pass: Pass, catalog: Catalog, importErrors: ImportErrors) {
    this.#pass = pass;
    this.#catalog = catalog;
    this.#importErrors = importErrors;
    this.#graceUntil = pass.now + ROLLBACK_GRACE_MS;
  }

  add(host: Host): void {
    this.#live.add(host);
  }

  remove(host: Host): void {
    this.#live.delete(host);
    this.reconsider(host.hosted.keys());
  }

  /** The versions of a DAG that live workers host. One that is draining counts only while it is alone. */
  versionsOf(dagId: string): Version[] {
    const hosts = [...this.#live].filter(({ hosted }) => hosted.has(dagId));
    const staying = hosts.filter(({ draining }) => !draining);
    return (staying.length > 0 ? staying : hosts).flatMap(({ hosted }) => hosted.get(dagId) ?? []);
  }

  /** Makes the newest hosted version of each DAG current, and notices the DAGs that have left their folder. */
  reconsider(dagIds: Iterable<string>, certain = false): void {
    const postponed: string[] = [];
    for (const id of dagIds) {
      const dag = this.#catalog.get(id);
      if (!dag) continue;
      const [newest] = this.versionsOf(id).sort((a, b) => b.row.number - a.row.number);
      const { source, file } = dag.row;
      const gone =
        !newest &&
        source !== null &&
        !dag.row.removed &&
        !this.#importErrors.find(source, file) &&
        [...this.#live].some((host) => host.ready && jsonOrNull(host.source) === source && !host.rejected.has(id));
      const stepsBack = gone || (newest !== undefined && newest.row.number < dag.version.row.number);
      if (stepsBack && !certain && this.#pass.now < this.#graceUntil) postponed.push(id);
      else if (newest) {
        this.#catalog.makeCurrent(dag, newest);
        this.#catalog.setRemoved(dag, false);
      } else if (gone) this.#catalog.setRemoved(dag, true);
    }
    if (postponed.length > 0) this.#pass.timers.add(this.#graceUntil, () => this.reconsider(postponed));
  }
}
