import { canonicalJson, DagwireError, type JsonObject, type StoredValue } from "../../../sdk/contract/index.js";
import type { TaskNode } from "../../core/graph.js";
import { valuesToBeRead } from "../../core/repair/values-to-be-read.js";
import type { RunRow, TaskInstanceRow } from "../../store/generated/rows.js";
import type { Pieces } from "../../store/pieces.js";
import { RETURN_KEY, type ValueReads } from "../../store/reads/values.js";
import type { Version } from "../../store/versions.js";
import type { DagState } from "../catalog/dag-state.js";
import { checkStoredParams, needsParsing, type Params } from "../catalog/params.js";
import type { ParseRequest, Parser, Verdict } from "../dispatch/parser.js";
import type { Pass } from "../pass/pass.js";
import type { RunSnapshot } from "../runs/loader.js";
import { parsedParams } from "../runs/parsing.js";

/** Values that are with workers at once, for one run. */
const CHECKS_AT_ONCE = 50;

export interface Target {
  dag: DagState;
  version: Version;
}

/** A task whose stored value the new code may misread. */
export interface Doubt {
  taskId: string;
  message: string;
}

/** Finds out, beside the passes, whether what a run has stored suits another version. */
export class VersionCheck {
  constructor(private readonly parts: { pass: Pass; pieces: Pieces; parser: Parser; reads: ValueReads }) {}

  /** The run's params as that version takes them, with `more` added. It throws their refusal. */
  async params(row: RunRow, target: Target, more?: JsonObject): Promise<Params> {
    const { pieces, parser } = this.parts;
    const stored = row.givenParams ?? row.params;
    const given = more ? await this.#tracked(this.#edit(stored, (params) => ({ ...params, ...more }))) : stored;
    const checked = await this.#tracked(checkStoredParams(pieces, target.version, given));
    if (!needsParsing(checked)) return checked;
    if (!parser.canParse(target)) {
      throw new DagwireError(
        "CONFLICT",
        `No worker has version ${target.version.row.number}, to check the run's params.`,
      );
    }
    const verdict = await this.#parse({ ...target, schema: "params", input: given });
    const parsed = await this.#tracked(parsedParams(pieces, target.version, given, verdict));
    return this.#tracked(this.#keepDefaults(row, parsed));
  }

  /** The first stored value that is still to be read and is not known to suit the version. */
  async doubt({ row, version: own, instances = [] }: RunSnapshot, target: Target): Promise<Doubt | undefined> {
    for (const [node, done] of valuesToBeRead(target.version.graph, instances)) {
      const { id: taskId, body, role, hasOutputSchema } = node.spec;
      // The scheduler made this value, and would make the same again.
      const unchanged =
        !body && role?.kind !== "subDag" && canonicalJson(role) === canonicalJson(own.graph.node(taskId)?.spec.role);
      if (unchanged) continue;
      const problem = hasOutputSchema
        ? await this.#checkOutputs(row.id, node, done, target)
        : "it has no output schema to check it by";
      if (problem) return { taskId, message: `The stored value of "${taskId}" is still to be read, and ${problem}.` };
    }
    return undefined;
  }

  async #checkOutputs(
    runId: string,
    { spec }: TaskNode,
    done: TaskInstanceRow[],
    target: Target,
  ): Promise<string | undefined> {
    const { parser, reads } = this.parts;
    if (!parser.canParse(target)) return "no worker is there to check it";
    for (let from = 0; from < done.length; from += CHECKS_AT_ONCE) {
      const checks = done.slice(from, from + CHECKS_AT_ONCE).map(async ({ mapIndex }) => {
        const input = await this.#tracked(reads.xcom({ runId, taskId: spec.id, mapIndex }, RETURN_KEY));
        return this.#parse({ ...target, schema: "output", taskId: spec.id, input: input ?? undefined });
      });
      const refusal = (await Promise.all(checks)).find((verdict) => verdict.status === "refused");
      if (refusal) return `its new output schema refuses it (${refusal.message.replace(/\.$/, "")})`;
    }
    return undefined;
  }

  /** A default may differ each time that it is made, and the run's earlier tasks have used the one that it has. */
  async #keepDefaults(row: RunRow, parsed: Params): Promise<Params> {
    if (row.revivedParams === null || row.params === parsed.params) return parsed;
    const read = (value: StoredValue | null) =>
      this.parts.pieces.inspect(value ?? "null", "The params", (text) => JSON.parse(text));
    const [given, before] = [await read(parsed.givenParams), await read(row.params)];
    const [oldNotes, newNotes] = [await read(row.revivedParams), await read(parsed.revivedParams)];
    const kindOf = (params: JsonObject, revived: { notes: [unknown[]][] } | null, name: string): string =>
      canonicalJson([typeof params[name], revived?.notes.filter(([path]) => path[0] === name) ?? []]);
    const params = await this.#edit(parsed.params, (after) => {
      const isSameDefault = (name: string): boolean =>
        !Object.hasOwn(given, name) && kindOf(before, oldNotes, name) === kindOf(after, newNotes, name);
      return Object.fromEntries(Object.keys(after).map((name) => [name, (isSameDefault(name) ? before : after)[name]]));
    });
    return { ...parsed, params };
  }

  async #edit(value: StoredValue, change: (params: JsonObject) => JsonObject): Promise<StoredValue> {
    const { pieces } = this.parts;
    const edited = await pieces.inspect(value, "The params", (text, secrets) => ({
      text: JSON.stringify(change(JSON.parse(text))),
      secrets,
    }));
    return pieces.write(edited.text, edited.secrets.length > 0 ? edited.secrets : undefined);
  }

  /** It never settles if the scheduler reloads meanwhile, so it must not be tracked. */
  #parse(request: ParseRequest): Promise<Verdict> {
    const { pass, parser } = this.parts;
    return new Promise((resolve) => pass.post(undefined, () => parser.parse(request, resolve)));
  }

  #tracked<Result>(work: Promise<Result>): Promise<Result> {
    this.parts.pass.track(work);
    return work;
  }
}
