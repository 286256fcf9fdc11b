import { spellingsOf } from "./spellings.js";
import { cutAt } from "./stored-value.js";

const MASK = "***";
/** Masking anything shorter would garble ordinary text, and give the secret away by doing so. */
const MIN_SECRET_LENGTH = 4;

/** Programs cut long values short, as PostgreSQL does in "Failing row contains". So much of a secret's start is masked. */
const MIN_START_LENGTH = 16;
/** The start of a secret URL is shared with ordinary ones. */
const ORIGIN = /^\w+:\/\/[^/]*/;

function startOf(spelling: string): string {
  return spelling.slice(0, (ORIGIN.exec(spelling)?.[0].length ?? 0) + MIN_START_LENGTH);
}

function endOfMatch(text: string, at: number, spelling: string): number {
  if (text.startsWith(spelling, at)) return at + spelling.length;
  let end = at;
  while (text[end] === spelling[end - at]) end++;
  return end;
}

interface Spelt {
  /** Each spelling, and the part of it that is searched for. */
  starts: Map<string, string>;
  /** Those parts as JSON writes them. */
  inJson: string[];
}

/** A worker's attempts meet the same few secrets again and again. */
const speltBefore = new Map<string, Spelt>();
const MOST_REMEMBERED = 256;

function spell(secret: string): Spelt {
  const known = speltBefore.get(secret);
  if (known) return known;
  const starts = new Map(spellingsOf(secret).map((spelling) => [spelling, startOf(spelling)]));
  const inJson = [...starts.values()].map((start) =>
    JSON.stringify(start.slice(0, cutAt(`${start}\udc00`, start.length))).slice(1, -1),
  );
  const spelt = { starts, inJson: [...new Set(inJson)] };
  if (speltBefore.size >= MOST_REMEMBERED) speltBefore.clear();
  speltBefore.set(secret, spelt);
  return spelt;
}

/** Hides an attempt's secrets, as they are and in their common encodings. */
export class Masker {
  private readonly secrets = new Set<string>();
  private readonly known = new Map<string, string>();
  /** Most attempts never write, so a secret is spelt out only when there is text to look through. */
  private readonly unspelt: string[] = [];
  /** The end of the stream so far, which may be the start of a secret. */
  private held = "";
  /** How much of `held` belongs to a secret whose mask has already been written. */
  private hidden = 0;

  static of(secrets: string[]): Masker {
    const masker = new Masker();
    for (const secret of secrets) masker.add(secret);
    return masker;
  }

  add(secret: string): void {
    if (secret.trim().length < MIN_SECRET_LENGTH || this.secrets.has(secret)) return;
    this.secrets.add(secret);
    this.unspelt.push(secret);
  }

  /** Those of its secrets that a JSON text holds, in any spelling. */
  secretsInJson(text: string): string[] {
    return [...this.secrets].filter((secret) => spell(secret).inJson.some((start) => text.includes(start)));
  }

  /** Masks the strings, keys and numbers of a JSON text, which stays JSON. */
  maskJson(text: string): string {
    const maskIn = (value: unknown): unknown => {
      if (typeof value === "string") return this.mask(value);
      if (typeof value === "number") return this.mask(String(value)) === String(value) ? value : MASK;
      if (typeof value !== "object" || value === null) return value;
      if (Array.isArray(value)) return value.map(maskIn);
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.mask(key), maskIn(item)]));
    };
    return JSON.stringify(maskIn(JSON.parse(text)));
  }

  private get spellings(): Map<string, string> {
    for (const secret of this.unspelt.splice(0)) for (const entry of spell(secret).starts) this.known.set(...entry);
    return this.known;
  }

  /** Masks a complete text. */
  mask(text: string): string {
    return this.replace(text, text.length, 0).masked;
  }

  /** Masks the next piece of a stream, in which a secret may be split over several pieces. */
  push(piece: string, last: boolean): string {
    const text = this.held + piece;
    const end = last ? text.length : this.undecidedFrom(text);
    const { masked, hiddenTo } = this.replace(text, end, this.hidden);
    this.held = text.slice(end);
    this.hidden = Math.max(0, hiddenTo - end);
    return masked;
  }

  /** Where the end of a text begins that may be the start of a secret. Its length if there is none. */
  undecidedFrom(text: string): number {
    let from = text.length;
    for (const spelling of this.spellings.keys()) {
      const first = spelling.charAt(0);
      let at = text.indexOf(first, text.length - spelling.length + 1);
      while (at >= 0 && at < from && !spelling.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
      if (at >= 0) from = Math.min(from, at);
    }
    return from;
  }

  /** Gives the text before `end`. Secrets that overlap become one mask. */
  private replace(text: string, end: number, hidden: number): { masked: string; hiddenTo: number } {
    const spans: [number, number][] = [];
    for (const [spelling, start] of this.spellings) {
      for (let at = text.indexOf(start); at >= 0 && at < end; at = text.indexOf(start, at + 1)) {
        spans.push([at, endOfMatch(text, at, spelling)]);
      }
    }
    let masked = "";
    let hiddenTo = hidden;
    for (const [from, to] of spans.sort(([a], [b]) => a - b)) {
      if (from >= hiddenTo) masked += text.slice(hiddenTo, from) + MASK;
      hiddenTo = Math.max(hiddenTo, to);
    }
    return { masked: masked + text.slice(hiddenTo, end), hiddenTo };
  }
}
