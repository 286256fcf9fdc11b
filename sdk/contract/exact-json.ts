import { DagwireError } from "./errors.js";

/** Every whole number with fewer digits fits a double. */
const LONG_DIGITS = /\d{16}/;
const ESCAPE_QUOTE_OR_NUMBER = /\\.|"|\d[\d.eE+-]*/g;

function keepsItsDigits(number: string): boolean {
  if (!/^\d{16,}$/.test(number)) return true;
  const [mantissa = ""] = Number(number).toExponential().split("e");
  return mantissa.replace(".", "") === number.replace(/(?<!0)0+$/, "");
}

/**
 * Refuses JSON with a whole number, such as a 19-digit id, whose digits `JSON.parse` would change.
 * What `JSON.stringify` wrote always passes. The message never quotes the number, which may be a secret.
 */
export function checkExactNumbers(json: string, what: string): void {
  if (!LONG_DIGITS.test(json)) return;
  let inString = false;
  for (const [token] of json.matchAll(ESCAPE_QUOTE_OR_NUMBER)) {
    if (token === '"') inString = !inString;
    else if (!inString && !keepsItsDigits(token)) {
      const problem = `has a number of ${token.length} digits, whose last ones would be lost`;
      throw new DagwireError("INVALID_INPUT", `${what} ${problem}, so put it in quotes.`);
    }
  }
}
