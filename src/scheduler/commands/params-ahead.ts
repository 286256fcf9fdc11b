import { DagwireError, INLINE_SIZE, type JsonText } from "../../../sdk/contract/index.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkParams, type Params } from "../catalog/params.js";
import { CALLER_PATIENCE_MS, type Verdict } from "../dispatch/parser.js";
import type { Parts } from "../parts.js";
import type { Loop, Memory } from "../pass/loop.js";
import { parsedParams } from "../runs/parsing.js";
import type { Settings } from "../types.js";

type Submit = Pick<Loop<Parts & Memory>, "submit">;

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

/** Checks and stores a caller's params ahead of its command, and has a worker parse them if one can. */
export async function checkAhead(
  settings: Settings,
  loop: Submit,
  dag: DagState,
  given: JsonText,
): Promise<{ version: Version; params: Params | DagwireError }> {
  const { pieces } = settings;
  const { version } = dag;
  try {
    const checked = checkParams(version, given);
    const input = await pieces.write(checked.params);
    if (checked.givenParams === null) return { version, params: { ...checked, params: input } };
    const asked = new Promise<Verdict | undefined>((resolve, reject) => {
      const ask =
        ({ pass, parser }: Parts) =>
        (): void => {
          if (!parser.canParse({ dag, version })) {
            resolve(undefined);
            return;
          }
          const timer = pass.timers.add(pass.now + CALLER_PATIENCE_MS, () => {
            cancel();
            resolve(undefined);
          });
          const cancel = parser.parse({ dag, version, schema: "params", input }, (verdict) => {
            pass.timers.cancel(timer);
            resolve(verdict);
          });
        };
      loop.submit(ask).catch(reject);
    });
    const verdict = await withPatience(settings, asked);
    const params = verdict
      ? await parsedParams(pieces, version, input, verdict)
      : { ...checked, params: input, givenParams: input };
    return { version, params };
  } catch (error) {
    if (error instanceof DagwireError && error.code !== "UNAVAILABLE") return { version, params: error };
    throw error instanceof DagwireError
      ? error
      : new DagwireError("UNAVAILABLE", "The database did not take the params.", { cause: error });
  }
}
