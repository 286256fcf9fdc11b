import { sql } from "dagwire/operators";
import fc from "fast-check";
import { expect } from "vitest";
import { attempt } from "./attempt.js";

const PIECES = [
  ..."'\"`\\;$%?:#-/*[]{}()\n\r\t \u001a\u2028éß中😀",
  ...[
    "''",
    "\\'",
    "--",
    "/*",
    "*/",
    "$$",
    "$x$",
    "$1",
    "%s",
    "%%",
    "%(v)s",
    ":v",
    "{{ 1 }}",
    "{fn x}",
    "\\u0041",
    "\\\n",
  ],
  ...["'; DROP TABLE t; --", "\nGO\n", "\nDELIMITER |\n", "END;", `$${"{"}env:HOME}`, "a", "0"],
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 8 });

export const COMMENTED = "/* VALUE */ 'VALUE' -- VALUE\n";

export function throughName(quote: string) {
  return `(SELECT ${quote}aVALUEa${quote} FROM (SELECT 'VALUE' AS ${quote}aVALUEa${quote}) t)`;
}

/** Sends hostile strings through each quoting context and a parameter, many in one statement, and expects them back. */
export async function expectUnchanged(
  connection: object,
  contexts: string[],
  numRuns: number,
  tame = (text: string) => text,
) {
  const places = [...contexts, "PARAMETER", "CASE WHEN PARAMETER IN LIST THEN PARAMETER END"];
  await fc.assert(
    fc.asyncProperty(fc.array(hostile.map(tame), { minLength: 12, maxLength: 12 }), async (values) => {
      const value = (index: number) => `{{ params.texts[${index}] }}`;
      const cells = values.flatMap((_, index) =>
        places.map((place) =>
          place.replaceAll("VALUE", value(index)).replace(/PARAMETER|LIST|OBJECT/g, (kind) => `:${kind}${index}`),
        ),
      );
      const parameters = Object.fromEntries(
        values.flatMap((_, index) => [
          [`PARAMETER${index}`, value(index)],
          [`LIST${index}`, [value(index)]],
          [`OBJECT${index}`, { text: value(index) }],
        ]),
      );
      const text = `SELECT ${cells.map((cell, index) => `${cell} AS c${index}`).join(", ")}`;
      const operator = sql(text, { connection: "service", parameters, rows: "arrays" });
      const rows = await attempt(connection, { params: { texts: values } }).run(operator);
      expect(rows).toEqual([values.flatMap((sent) => places.map(() => sent))]);
    }),
    { seed: 20210304, numRuns, endOnFailure: true },
  );
}
