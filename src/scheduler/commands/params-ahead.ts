import { DagwireError, INLINE_SIZE, type JsonText } from "../../../sdk/contract/index.js";
import { StoreError } from "../../store/store.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkParams, type Params } from "../catalog/params.js";
import { CALLER_PATIENCE_MS, type ParseRequest, type Verdict } from "../dispatch/parser.js";
import { isService } from "../dispatch/routing.js";
import type { Parts } from "../parts.js";
import type { Loop, Memory } from "../pass/loop.js";
import { parsedParams } from "../runs/parsing.js";
import type { Settings } from "../types.js";

export type Submit = Pick<Loop<Parts & Memory>, "submit">;

/** Whether these params take too long to check and store within a pass. */
export function takesTime({ version }: DagState, given: JsonText): boolean {
  return given.length > INLINE_SIZE || version.manifest.paramsParsedByWorker === true;
}

/** Resolves to undefined if the work takes longer than a caller should wait. */
export function withPatience<Result>({ leaseClock }: Settings, work: Promise<Result>): Promise<Result | undefined> {
  let cancel: () => void;
  return new Promise<Result | undefined>((resolve, reject) => {
    cancel = leaseClock.after(CALLER_PATIENCE_MS, () => resolve(undefined));
    work.then(resolve, reject);
  }).finally(() => cancel());
}

/** A worker's verdict, if one is connected and gives it in time. */
export function askWorker(settings: Settings, loop: Submit, request: ParseRequest): Promise<Verdict | undefined> {
  const asked = new Promise<Verdict | undefined>((resolve, reject) => {
    const ask =
      ({ pass, parser }: Parts) =>
      (): void => {
        if (!parser.canParse(request)) {
          resolve(undefined);
          return;
        }
        const timer = pass.timers.add(pass.now + CALLER_PATIENCE_MS, () => {
          cancel();
          resolve(undefined);
        });
        const cancel = parser.parse(request, (verdict) => {
          pass.timers.cancel(timer);
          resolve(verdict);
        });
      };
    loop.submit(ask).catch(reject);
  });
  return withPatience(settings, asked);
}

/** Gives a refusal as the result, for the command to throw unless its idempotency key has been seen. */
export async function storeAhead<Result>(work: () => Promise<Result>): Promise<Result | DagwireError> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof DagwireError && error.code !== "UNAVAILABLE") return error;
    throw error instanceof StoreError
      ? new DagwireError("UNAVAILABLE", "The database is down or full.", { cause: error })
      : error;
  }
}

/** Checks and stores a caller's params ahead of its command, and has a worker parse them if one can. */
export async function checkAhead(
  settings: Settings,
  loop: Submit,
  dag: DagState,
  given: JsonText,
  version = dag.version,
): Promise<{ version: Version; params: Params | DagwireError }> {
  const { pieces } = settings;
  const params = await storeAhead(async () => {
    const checked = checkParams(version, given);
    const input = await pieces.write(checked.params);
    if (checked.givenParams === null) return { ...checked, params: input };
    const verdict = await askWorker(settings, loop, { dag, version, schema: "params", input });
    return verdict ? parsedParams(pieces, version, input, verdict) : { ...checked, params: input, givenParams: input };
  });
  return { version, params };
}

/** The versions of a service's earlier builds that are still running, newest first. */
export function overlapping({ hosts }: Parts, dag: DagState): Version[] {
  if (!isService(dag.version) || dag.version !== dag.latest) return [];
  const earlier = hosts
    .versionsOf(dag.id)
    .filter((version) => version.row.key !== dag.version.row.key && isService(version));
  return [...new Map(earlier.map((version) => [version.row.key, version])).values()].sort(
    (a, b) => b.row.number - a.row.number,
  );
}

/** Params that the current version refuses may come from a caller of an earlier build, whose run that build then takes. */
export async function checkForTrigger(
  settings: Settings,
  loop: Submit,
  dag: DagState,
  given: JsonText,
  earlier: Version[],
): Promise<{ version: Version; params: Params | DagwireError; ofEarlierBuild?: boolean }> {
  const current = await checkAhead(settings, loop, dag, given);
  for (const version of current.params instanceof DagwireError ? earlier : []) {
    const checked = await checkAhead(settings, loop, dag, given, version);
    if (!(checked.params instanceof DagwireError)) return { ...checked, ofEarlierBuild: true };
  }
  return current;
}
