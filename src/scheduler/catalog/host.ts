import type { Version } from "../../store/versions.js";
import { jsonOrNull } from "./catalog.js";
import type { DagState } from "./dag-state.js";

/** The code that one worker has, or can run. */
export class Host {
  /** The deploy that its dags folder belongs to. */
  source: string | undefined;
  /** The deploy whose stored code it runs besides. Unset if it cannot run stored code, as in a service. */
  deploy: string | undefined;
  lockfile: string | undefined;
  queues: string[] = [];
  /** The DAGs that its token is limited to. */
  scope: ReadonlySet<string> | null | undefined;
  /** It has sent a catalog on its present connection. */
  ready = false;
  draining = false;
  /** When it sent its latest catalog. */
  publishedAt = 0;
  /** Its folder may be half written. */
  settling = false;
  hosted = new Map<string, Version>();
  /** For each DAG that it has ever hosted: its file, and since when it has had its latest version. */
  readonly offers = new Map<string, { file: string | undefined; since: number }>();
  /** The DAGs that it has but cannot host at present, because their definition was rejected. */
  readonly rejected = new Map<string, { file: string | undefined; message: string }>();
  /** The files of its folder that are broken or blank. */
  held = new Set<string>();
  importErrors: { file: string; message: string }[] = [];
  /** The operator kinds that it executes, each with its newest version. */
  operators = new Map<string, number>();

  /** Whether the DAG belongs to the same deploy as its folder. */
  publishes({ row }: DagState): boolean {
    return row.source !== null && row.source === jsonOrNull(this.source);
  }

  /** Whether it runs any of the DAG's versions whose code is stored. */
  serves(dag: DagState): boolean {
    if (this.deploy === undefined) return false;
    return this.publishes(dag) || dag.row.source === jsonOrNull(this.deploy) || !!this.hosted.get(dag.id)?.row.code;
  }

  /** Whether its folder has the DAG's file, but cannot tell at present what that defines. */
  holds(dag: DagState): boolean {
    if (!this.publishes(dag)) return false;
    return this.rejected.has(dag.id) || (dag.row.file !== null && this.held.has(JSON.parse(dag.row.file)));
  }
}
