import type { Handover, Outcome, StoredValue } from "../../../sdk/contract/index.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import type { Owner } from "../pass/faults.js";
import type { Pass } from "../pass/pass.js";
import type { Timer } from "../pass/timers.js";
import type { WaitReason } from "../types.js";
import type { Need, Routing } from "./routing.js";
import { noRun, type SideJob, type SideJobs } from "./side-jobs.js";

/** A caller waits this long for a worker's verdict. After that its input is stored, and parsed later. */
export const CALLER_PATIENCE_MS = 5_000;
const PARSE_TIMEOUT_MS = 60_000;
const OFFER_AGAIN_MS = 100;
/** A worker that fails this often to parse something has found fault with it. */
const MOST_FAILURES = 3;

export interface ParseRequest {
  owner?: Owner;
  dag: DagState;
  version: Version;
  schema: NonNullable<Handover["parse"]>["schema"];
  /** For an answer, an output or a message. */
  taskId?: string;
  /** The message's. */
  name?: string;
  input: StoredValue | undefined;
}

export type Verdict = Extract<Outcome, { status: "parsed" | "refused" }>;

/** Has a hosting worker pass a value through one of the author's own schemas. */
export class Parser {
  constructor(private readonly parts: { pass: Pass; routing: Routing; sideJobs: SideJobs }) {}

  canParse(request: Pick<ParseRequest, "dag" | "version">): boolean {
    return this.parts.routing.groupFor(needOf(request)).workers.length > 0;
  }

  /** Why something that waits to be parsed still does. */
  whyWaiting(request: Pick<ParseRequest, "dag" | "version">, what: string): WaitReason[] {
    const parsing: WaitReason = {
      kind: "PARSING",
      message: `${what} must be checked by a worker that has the DAG's code.`,
    };
    return this.canParse(request) ? [parsing] : [parsing, this.parts.routing.whyNoWorker(needOf(request))];
  }

  /** Waits for a worker for as long as it takes. Gives the function that cancels it. */
  parse(request: ParseRequest, onVerdict: (verdict: Verdict) => void): () => void {
    const { pass, routing, sideJobs } = this.parts;
    const { owner, dag, version, schema, taskId = "", input } = request;
    let job: SideJob | undefined;
    let timer: Timer | undefined;
    let failures = 0;
    const offer = (): void => {
      job = sideJobs.submit({
        owner,
        run: { ...noRun(dag.id, pass.now), timezone: version.manifest.timezone },
        handover: {
          taskId,
          mapIndex: -1,
          attempt: 1,
          parse: { schema, name: request.name },
          values: input === undefined ? {} : { input },
          timeoutMs: PARSE_TIMEOUT_MS,
        },
        of: request,
        slotless: true,
        group: () => routing.groupFor(needOf(request)),
        assignmentId: () => sideJobs.assignmentId("parse"),
        onOutcome(outcome) {
          if (outcome.status === "parsed" || outcome.status === "refused") onVerdict(outcome);
          else if (outcome.status === "failed" && outcome.cause !== "lost" && ++failures === MOST_FAILURES) {
            onVerdict({ status: "refused", message: outcome.error.message, path: [] });
          } else timer = pass.timers.add(pass.now + OFFER_AGAIN_MS, offer, owner);
        },
      });
    };
    offer();
    return () => {
      job?.cancel();
      pass.timers.cancel(timer);
    };
  }
}

function needOf({ dag, version }: Pick<ParseRequest, "dag" | "version">): Need {
  return { dag, version, body: "function", fits: () => true };
}
