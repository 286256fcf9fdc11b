import { checkSize, DagwireError, isReference, LIMITS, type StoredValue } from "../../../sdk/contract/index.js";
import { Masker } from "../../../sdk/contract/masker.js";
import type { Pieces } from "../../store/pieces.js";
import { compileSchema } from "../catalog/json-schema.js";
import type { Parser } from "../dispatch/parser.js";
import type { Pass } from "../pass/pass.js";
import type { ActiveRun } from "../state/active-run.js";
import { fillShape, type TaskValues } from "../values/compose.js";
import { type ReturnValues, ValueGone } from "../values/return-values.js";

/** A run's result, or why it has none that will do. */
export type Result = { value: StoredValue | undefined } | DagwireError;

const WHAT = "The run's result";

const unfit = (problem: string): DagwireError =>
  new DagwireError("INVALID_VALUE", `${WHAT} does not fit its schema: ${problem.replace(/\.$/, "")}.`);

function compose({ version }: ActiveRun, values: TaskValues): StoredValue | undefined {
  const value = version.manifest.result && fillShape(version.manifest.result, values);
  return value === undefined ? value : checkSize(value, WHAT, LIMITS.xcomSize);
}

/** Who checks the result. That of a run which was marked a success, or that lacks tasks, is not checked. */
function checkerOf({ row, version: { manifest } }: ActiveRun): "server" | "worker" | undefined {
  if (row.ending !== null || row.partial) return undefined;
  return manifest.resultParsedByWorker ? "worker" : manifest.resultSchema && "server";
}

function check({ version }: ActiveRun, text: string | undefined, secrets: string[] = []): void {
  const fault = compileSchema(version.manifest.resultSchema ?? {}, "The result schema")(text && JSON.parse(text));
  // The message names keys, and one of those can be a secret.
  if (fault) throw unfit(Masker.of(secrets).mask(fault.message));
}

/** Puts the results of successful runs together, and checks them. */
export class Results {
  constructor(private readonly parts: { pass: Pass; pieces: Pieces; parser: Parser; returnValues: ReturnValues }) {}

  /** Undefined if that takes a read or a worker. */
  atHand(run: ActiveRun): Result | undefined {
    const values = this.parts.returnValues.atHand(run, run.version.graph.resultNodes);
    const checker = checkerOf(run);
    if (!values || checker === "worker") return undefined;
    try {
      const value = compose(run, values);
      if (checker && value !== undefined && isReference(value)) return undefined;
      if (checker) check(run, value);
      return { value };
    } catch (error) {
      if (error instanceof DagwireError) return error;
      if (error instanceof SyntaxError) return unfit(error.message);
      throw error;
    }
  }

  /** Calls back in a later pass, unless one of the run's tasks has changed by then. */
  later(run: ActiveRun, onResult: (result: Result) => void): void {
    const { pass, parser } = this.parts;
    const finishing = {};
    run.finishing = finishing;
    const deliver = (result: Result): void => {
      if (run.finishing !== finishing) return;
      run.finishing = undefined;
      onResult(result);
    };
    pass.beside(
      run.owner,
      () => this.#read(run),
      (result) => {
        if (result instanceof DagwireError || checkerOf(run) !== "worker" || run.finishing !== finishing)
          return deliver(result);
        const { owner, dag, version } = run;
        parser.parse({ owner, dag, version, schema: "result", input: result.value }, (verdict) =>
          deliver(verdict.status === "parsed" ? result : unfit(verdict.message)),
        );
      },
    );
  }

  async #read(run: ActiveRun): Promise<Result> {
    const { pieces, returnValues } = this.parts;
    try {
      const value = compose(run, await returnValues.of(run, run.version.graph.resultNodes));
      if (checkerOf(run) !== "server") return { value };
      if (value === undefined) check(run, value);
      else await pieces.inspect(value, `${WHAT}, which has a schema,`, (text, secrets) => check(run, text, secrets));
      return { value };
    } catch (error) {
      if (!(error instanceof ValueGone || error instanceof SyntaxError)) throw error;
      return new DagwireError("INVALID_VALUE", `A value of ${WHAT.toLowerCase()} cannot be read.`);
    }
  }
}
