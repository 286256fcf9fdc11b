// The library parses most of Jinja. The rest is rewritten into what it does parse, with names that no template can spell.
import { parse, tokenize } from "@huggingface/jinja";
import { LRUCache } from "lru-cache";
import { DagwireError, messageOf } from "../../sdk/contract/index.js";
import type { Statement, Token } from "./ast.js";
import { exceeded, fail, TEMPLATE_LIMITS, unsupported } from "./errors.js";
import { unicodeEscape } from "./python/json.js";

export const NOTHING = "(nothing)";
export const WITH = "(with)";
export const INCLUDE = "(include)";

const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'/gs;
const TAG = new RegExp(
  String.raw`\{#.*?(?:#\}|$)|\{%([-+]?)\s*raw\s*(-?)%\}(.*?)(?:\{%([-+]?)\s*(endraw)\s*([-+]?)%\}|$)|\{[{%](?:${STRING.source}|(?![%}]\})[^"'])*(?:[%}]\})?`,
  "gs",
);

function normalizeTags(source: string): string {
  return source
    .replace(/\r\n?/g, "\n")
    .replace(TAG, (tag, before, trimStart, raw?: string, trimEnd?: string, closed?: string, after?: string) => {
      if (raw === undefined) {
        if (tag.startsWith("{#")) return tag;
        // Python keeps the backslash of an escape that it does not know.
        const escapes = tag.replace(/\\(.)/gs, (whole, char) =>
          /[\\'"abfnrtvxuUN\d\n]/.test(char) ? whole : `\\${whole}`,
        );
        return escapes.replace(/^(\{[{%])\+/, "$1").replace(/\+%\}$/, "%}");
      }
      if (!closed) fail("{% raw %} has no {% endraw %}");
      const started = trimStart ? raw.trimStart() : raw;
      const text = (trimEnd === "-" ? started.trimEnd() : started).replace(/["\\{]/g, unicodeEscape);
      return `{{${before === "-" ? "-" : ""} "${text}" ${after === "-" ? "-" : ""}}}`;
    });
}

const name = (value: string): Token => ({ type: "Identifier", value });
const OPEN: Token = { type: "OpenParen", value: "(" };
const CLOSE: Token = { type: "CloseParen", value: ")" };
const opens = (token?: Token): boolean => /^Open(Paren|Square|Curly)/.test(token?.type ?? "");
const closes = (token?: Token): boolean => /^Close(Paren|Square|Curly)/.test(token?.type ?? "");
const isWord = (token: Token | undefined, words: RegExp): boolean =>
  token?.type === "Identifier" && words.test(token.value);
const KEYWORD = /^(and|or|not|in|if|elif|else|is)$/;

/** Where an operand ends, with its members, items and calls. */
function endOfOperand(tokens: Token[], start: number): number {
  let at = start;
  let depth = 0;
  do {
    if (opens(tokens[at])) depth += 1;
    if (closes(tokens[at])) depth -= 1;
    at += tokens[at]?.type === "Dot" ? 2 : 1;
  } while (at < tokens.length && (depth > 0 || opens(tokens[at]) || tokens[at]?.type === "Dot"));
  return at;
}

/** `x is not divisibleby 3` becomes a filter named "is not divisibleby", which binds just as tightly. */
function rewriteTest(tokens: Token[], at: number): void {
  const length = isWord(tokens[at + 1], /^not$/) ? 3 : 2;
  const words = tokens.slice(at, at + length).map(({ value }) => value);
  tokens.splice(at, length, { type: "Pipe", value: "|" }, name(words.join(" ")));
  const next = tokens[at + 2];
  if (!/^(Identifier|\w+Literal|Open\w+Bracket)$/.test(next?.type ?? "") || isWord(next, KEYWORD)) return;
  tokens.splice(endOfOperand(tokens, at + 2), 0, CLOSE);
  tokens.splice(at + 2, 0, OPEN);
}

function rewriteStatement(tokens: Token[], at: number): void {
  const word = tokens[at]?.value ?? "";
  let end = at;
  while (end < tokens.length && tokens[end]?.type !== "CloseStatement") end += 1;
  const replace = (from: number, to: number, ...by: Token[]): unknown => tokens.splice(from, to - from, ...by);
  if (/^(extends|block|import|from|autoescape|trans)$/.test(word)) unsupported(`{% ${word} %}`);
  if (word === "do") replace(at, at + 1, name("set"), name(NOTHING), { type: "Equals", value: "=" });
  if (word === "endwith") replace(at, at + 1, name("endcall"));
  if (word === "with") replace(at, end, name("call"), name(WITH), OPEN, ...tokens.slice(at + 1, end), CLOSE);
  if (word === "include") {
    const call = [name(INCLUDE), OPEN, ...tokens.slice(at + 1, end), CLOSE];
    replace(at - 1, end + 1, { type: "OpenExpression", value: "{{" }, ...call, {
      type: "CloseExpression",
      value: "}}",
    });
  }
}

function rewrite(tokens: Token[]): Token[] {
  const groups: number[] = [];
  for (let at = 0; at < tokens.length; at += 1) {
    if (tokens[at - 1]?.type === "OpenStatement") rewriteStatement(tokens, at);
    if (isWord(tokens[at], /^is$/) && tokens[at - 1]?.type !== "Dot") rewriteTest(tokens, at);
    const token = tokens[at] as Token;
    if (opens(token) && groups.push(at) > TEMPLATE_LIMITS.nesting) exceeded("the brackets are nested too deeply");
    if (token.type === "CloseParen" && tokens[at - 1]?.type === "Comma") {
      const callee = tokens[(groups.at(-1) ?? 0) - 1];
      const isCall = closes(callee) || (callee?.type === "Identifier" && !isWord(callee, KEYWORD));
      if (!isCall) tokens.splice(at++, 0, name(NOTHING));
    }
    if (closes(token)) groups.pop();
    else token.group = groups.at(-1);
  }
  return tokens;
}

const cache = new LRUCache<string, Statement[]>({
  max: 1_000,
  maxSize: 4_000_000,
  sizeCalculation: (_, source) => source.length + 1,
});

const parsed = (source: string): Statement[] =>
  parse(rewrite(tokenize(normalizeTags(source))) as Parameters<typeof parse>[0]).body as Statement[];

/** The library's errors have no position. Expressions and comments stand alone, so each can be tried by itself. */
function placeOfError(source: string): string {
  for (const { 0: tag, index } of source.matchAll(TAG)) {
    try {
      if (!tag.startsWith("{%")) parsed(tag);
    } catch {
      return ` at the ${tag.slice(0, 2)} on line ${source.slice(0, index).split("\n").length}`;
    }
  }
  return "";
}

/** Jinja that the library cannot parse. Each pattern is tried on a tag without its strings. */
const UNPARSED: [RegExp, string][] = [
  [/(?<![\w.])(\d[\d.]*e[+-]?\d|\d+_\d|0[box][\da-f])/i, "a number with an exponent, an underscore or a base"],
  [/(?<![\w)\]]\s*)\(\s*\)/, "an empty tuple"],
  [/^\{(\{|%-?\s*for\b.*?\bin\b)[^([{]*,/s, "a tuple without parentheses"],
  [/^\{%-?\s*for\b.*\brecursive\s*-?%\}$/s, "a recursive loop"],
  [/^\{%-?\s*print\b/, "{% print %}"],
  [/:\s*-?%\}$/, "a colon at the end of a statement"],
  [/(?!\w)\p{L}/u, "a name with a letter outside ASCII"],
];

function refuseUnparsed(source: string): void {
  for (const [tag, , , raw] of source.matchAll(TAG)) {
    const code = raw !== undefined || tag.startsWith("{#") ? "" : tag.replace(STRING, "''");
    for (const [pattern, feature] of UNPARSED) if (pattern.test(code)) unsupported(feature);
  }
}

export function parseTemplate(source: string): Statement[] {
  const cached = cache.get(source);
  if (cached) return cached;
  try {
    const body = parsed(source);
    cache.set(source, body);
    return body;
  } catch (error) {
    if (error instanceof DagwireError) throw error;
    refuseUnparsed(source);
    const problem = error instanceof TypeError ? "a tag or a block is not closed" : messageOf(error).replace(/\.$/, "");
    return fail(`the syntax is wrong${placeOfError(source)} (${problem}). Wrap text that is no template in {% raw %}`);
  }
}
