import { DagwireError } from "../../../sdk/contract/index.js";
import type { RunRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import type { RunReads } from "../../store/reads/runs.js";
import type { Version } from "../../store/versions.js";
import type { Catalog } from "../catalog/catalog.js";
import type { DagState } from "../catalog/dag-state.js";
import { keyNamesOf, pickKeyParams } from "../catalog/key-params.js";
import { invalidParams, type Params } from "../catalog/params.js";
import type { Parser, Verdict } from "../dispatch/parser.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import type { RunTable } from "../state/run-table.js";
import type { RunDeadlines } from "./deadlines.js";
import type { RunLifecycle } from "./lifecycle.js";
import type { RunLoader } from "./loader.js";
import type { RunQueues } from "./run-queues.js";

const RUNS_PER_PAGE = 100;

interface Parts {
  pass: Pass;
  pieces: Pieces;
  catalog: Catalog;
  parser: Parser;
  runs: RunTable;
  queues: RunQueues;
  loader: RunLoader;
  lifecycle: RunLifecycle;
  deadlines: RunDeadlines;
  reads: RunReads;
}

/** What a worker's verdict makes of the params that were given. It throws their refusal. */
export async function parsedParams(
  pieces: Pieces,
  version: Version,
  givenParams: string,
  verdict: Verdict,
): Promise<Params> {
  if (verdict.status === "refused")
    throw invalidParams(version, verdict.message.replace(/^The params are invalid: /, ""), verdict.path);
  const { value, revived = "null" } = verdict;
  const keyed = keyNamesOf(version).length > 0;
  const keyParams = keyed
    ? await pieces.inspect(value, "The params", (text, secrets) => pickKeyParams(version, text, secrets))
    : null;
  return { params: value, givenParams, revivedParams: revived, keyParams };
}

/** The queued runs whose params a worker has yet to parse. They wait in the store, and are taken a page at a time. */
export class ParamsParsing {
  /** The DAGs that have such runs, each with the number that are with the workers. */
  readonly #waiting = new Map<DagState, { underWay: number; more: boolean }>();

  constructor(private readonly parts: Parts) {}

  /** Until this is false, a schedule or a backfill cannot tell how much room its runs have taken. */
  isWaiting(dag: DagState): boolean {
    return this.#waiting.has(dag);
  }

  /** The DAG has a run to parse, which this pass commits at the latest. */
  note(dag: DagState): void {
    const known = this.#waiting.get(dag);
    if (known) known.more = true;
    else {
      this.#waiting.set(dag, { underWay: 0, more: true });
      this.#nextPage(dag);
    }
  }

  #nextPage(dag: DagState): void {
    const { pass, catalog, queues, reads } = this.parts;
    const state = this.#waiting.get(dag);
    if (!state?.more) {
      this.#waiting.delete(dag);
      queues.loosenAll(dag, false);
      return;
    }
    pass.defer(undefined, async () => {
      state.more = false;
      const rows = await reads.unparsed(dag.row.key, RUNS_PER_PAGE);
      const versions = await catalog.versions(rows.map(({ versionKey }) => versionKey));
      return () => {
        state.more ||= rows.length === RUNS_PER_PAGE;
        state.underWay = rows.length;
        const done = (): void => {
          if (--state.underWay <= 0) this.#nextPage(dag);
        };
        for (const row of rows) {
          // The read does not show a quarantine that this pass is about to commit.
          if (this.parts.runs.get(row.id)?.quarantined) done();
          else this.#parse(dag, versions.get(row.versionKey) as Version, row, done);
        }
        if (rows.length === 0) done();
      };
    });
  }

  #parse(dag: DagState, version: Version, { id: runId, givenParams }: RunRow, done: () => void): void {
    const { pass, pieces, parser, runs, loader } = this.parts;
    const input = givenParams as string;
    const owner = { runId };
    parser.parse({ owner, dag, version, schema: "params", input }, (verdict) =>
      pass.defer(owner, async () => {
        const params = await parsedParams(pieces, version, input, verdict).catch((error: unknown) => {
          if (error instanceof DagwireError) return error;
          throw error;
        });
        const row = await runs.row(runId);
        const [snapshot] = await loader.snapshots(row ? [row] : [], false);
        return () => {
          const run = snapshot && loader.adopt(snapshot);
          // A run that has changed meanwhile has been noted again.
          if (run?.row.unparsed && run.row.givenParams === input && run.row.versionKey === version.row.key)
            this.#apply(run, params);
          else if (run?.row.unparsed) this.note(dag);
          done();
        };
      }),
    );
  }

  #apply(run: ActiveRun, params: Params | DagwireError): void {
    const { runs, queues, lifecycle, deadlines } = this.parts;
    if (params instanceof DagwireError) {
      lifecycle.stop(run, "FAILED", params.message);
      return;
    }
    lifecycle.setParams(run, params);
    queues.enqueue(run);
    deadlines.review(run);
    runs.save(run);
  }
}
