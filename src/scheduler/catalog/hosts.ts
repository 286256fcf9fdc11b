import { DEFAULT_QUEUE } from "../../../sdk/contract/index.js";
import type { Version } from "../../store/versions.js";
import type { Pass } from "../pass/pass.js";
import { type Catalog, jsonOrNull } from "./catalog.js";
import type { DagState } from "./dag-state.js";
import type { Host } from "./host.js";
import type { ImportErrors } from "./import-errors.js";

/** After a start, workers with newer code get this long to come back before older code counts as a rollback. */
const ROLLBACK_GRACE_MS = 3_000;

const deployedAt = ({ latest: { row } }: DagState): number => row.currentAt ?? row.createdAt;

/** Decides which version of each DAG is the latest, from the code that live workers have. */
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

  get all(): Host[] {
    return [...this.#live];
  }

  add(host: Host): void {
    this.#live.add(host);
  }

  remove(host: Host): void {
    this.#live.delete(host);
    const heir = this.all.findLast(({ ready, source }) => ready && source === host.source);
    if (heir?.source !== undefined) this.#importErrors.replace(heir.source, heir.importErrors);
    const held = [...this.#catalog.all].filter((dag) => host.holds(dag));
    this.reconsider([...host.hosted.keys(), ...held.map(({ id }) => id)]);
  }

  /** The versions of a DAG that live workers host. */
  versionsOf(dagId: string): Version[] {
    return this.#hostsOf(dagId).flatMap(({ hosted }) => hosted.get(dagId) ?? []);
  }

  /** Makes the newest hosted version of each DAG its latest, and notices the DAGs that have left their folder. */
  reconsider(dagIds: Iterable<string>, certain = false): void {
    const postponed: string[] = [];
    for (const id of dagIds) {
      const dag = this.#catalog.get(id);
      if (!dag || dag.row.deployed) continue;
      const held = this.all.some((host) => host.holds(dag));
      const host = this.#newestHost(dag, held);
      const version = host?.hosted.get(id);
      const older = version !== undefined && version.row.number < dag.latest.row.number;
      if (host && older && (held || this.#isLeftBehind(host, dag))) continue;
      const gone = !host && !held && !dag.row.removed && this.all.some((other) => this.#lacks(other, dag));
      if ((older || gone) && !certain && this.#pass.now < this.#graceUntil) postponed.push(id);
      else if (host && version) {
        this.#catalog.setLatest(dag, version);
        this.#catalog.setOrigin(dag, host.source, host.offers.get(id)?.file);
        this.#catalog.setRemoved(dag, false);
      } else if (gone) this.#catalog.setRemoved(dag, true);
    }
    if (postponed.length > 0) this.#pass.timers.add(this.#graceUntil, () => this.reconsider(postponed));
  }

  /** One that is draining counts only while it is alone. */
  #hostsOf(dagId: string): Host[] {
    const hosts = this.all.filter(({ hosted }) => hosted.has(dagId));
    const staying = hosts.filter(({ draining }) => !draining);
    return staying.length > 0 ? staying : hosts;
  }

  /** While a DAG's own file is broken, no other file of its folder takes its id. */
  #newestHost(dag: DagState, held: boolean): Host | undefined {
    const isRival = (host: Host): boolean =>
      host.publishes(dag) && jsonOrNull(host.offers.get(dag.id)?.file) !== dag.row.file;
    const numberOf = ({ hosted }: Host): number => hosted.get(dag.id)?.row.number ?? 0;
    const sinceOf = ({ offers }: Host): number => offers.get(dag.id)?.since ?? 0;
    return this.#hostsOf(dag.id)
      .filter((host) => !(held && isRival(host)))
      .sort(
        (a, b) =>
          numberOf(b) - numberOf(a) || Number(b.publishes(dag)) - Number(a.publishes(dag)) || sinceOf(b) - sinceOf(a),
      )[0];
  }

  /** Older code that was there before the latest came is no rollback, as long as its worker can run the latest. */
  #isLeftBehind(host: Host, dag: DagState): boolean {
    const { since = 0 } = host.offers.get(dag.id) ?? {};
    return since < deployedAt(dag) && dag.latest.row.files !== null && host.serves(dag) && !dag.row.removed;
  }

  /** Whether the DAG's absence from this worker's folder means that it has been removed. */
  #lacks(host: Host, dag: DagState): boolean {
    if (!host.ready || host.settling || !host.publishes(dag) || host.scope?.has(dag.id) === false) return false;
    if (host.offers.has(dag.id)) return true;
    // A worker for other queues may have only a part of the folder.
    const queues = dag.latest.manifest.tasks.flatMap(({ body, queue }) => (body ? (queue ?? DEFAULT_QUEUE) : []));
    const concerned = queues.length === 0 || queues.some((queue) => host.queues.includes(queue));
    return concerned && host.publishedAt >= deployedAt(dag);
  }
}
