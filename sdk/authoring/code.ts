import type { Body } from "../contract/index.js";
import type { TaskCode } from "../task/dag.js";
import type { Operator } from "../task/operator.js";

type AnyFunction = (...args: never[]) => unknown;

/** Gathers what the manifest cannot carry, and digests it so that new code is a new version. */
export class CodeCollector {
  readonly tasks = new Map<string, TaskCode>();
  readonly #hasTemplateCode: boolean;
  /** Which source each use refers to, so that swapping two functions changes the digest. */
  #uses = "";
  readonly #digests = new Map<string, string>();

  constructor(templateCode: Record<string, unknown>[]) {
    const entries = templateCode.flatMap(Object.entries);
    this.#hasTemplateCode = entries.length > 0;
    for (const entry of entries) this.add(JSON.stringify(entry, describeCode));
  }

  /** Undefined for a DAG that runs without its host. */
  get hash(): string | undefined {
    return this.#uses ? digest(this.#uses) : undefined;
  }

  add(code: AnyFunction | string): void {
    const source = String(code);
    const known = this.#digests.get(source) ?? digest(source.replaceAll("\r\n", "\n"));
    this.#digests.set(source, known);
    this.#uses += known;
  }

  /** Undefined for an operator that the scheduler plays. */
  body(run: AnyFunction | Operator, needsHost = false): Body | undefined {
    if (typeof run === "function") {
      this.add(run);
      return "function";
    }
    if (!run.spec) return undefined;
    const functions = Object.values(run.code ?? {}).filter(Boolean);
    if (!(needsHost || this.#hasTemplateCode || functions.length > 0 || run.spec.local)) return run.spec;
    for (const code of [run.spec.kind, ...functions]) this.add(code);
    return { ...run.spec, local: true };
  }
}

function describeCode(_key: string, value: unknown): unknown {
  return typeof value === "function" || typeof value === "bigint" ? String(value) : value;
}

/** 64-bit FNV-1a, in two halves because `bigint` is slow. It tells versions apart and guards nothing. */
function digest(text: string): string {
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let index = 0; index < text.length; index++) {
    low = (low ^ text.charCodeAt(index)) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return [high, low].map((half) => half.toString(16).padStart(8, "0")).join("");
}
