// The masker against what bash and Python really print.
import { execFileSync } from "node:child_process";
import { dag } from "dagwire";
import { runDag } from "dagwire/testing";
import fc from "fast-check";
import { expect, test } from "vitest";

const unit = fc.oneof(
  fc.integer({ min: 32, max: 126 }).map((code) => String.fromCharCode(code)),
  fc.constantFrom(..."#~:='\"\\ "),
  fc.constantFrom(..."é€ß😀\u00a0\u00ad\u200b\u2028\ue000\uffff\u0085"),
  fc.integer({ min: 1, max: 32 }).map((code) => String.fromCharCode(code === 32 ? 127 : code)),
);
const SECRETS = [
  'pg p@ss/é"w0rd',
  "#a:~b=~c d",
  "~it's,{x}",
  ...fc.sample(fc.string({ unit, minLength: 4, maxLength: 10 }), { seed: 1, numRuns: 300 }),
  ...fc.sample(fc.string({ minLength: 4, maxLength: 12 }), { seed: 2, numRuns: 200 }),
].filter((secret) => secret.trim().length >= 4);

/** Each secret is the only one that its task knows, so that no other hides a part of it. */
async function unmasked(printed: string, expected: RegExp) {
  const texts = printed.split("\0").slice(0, -1);
  expect(texts).toHaveLength(SECRETS.length);
  const printing = dag("printing", {}, (d) => {
    for (const [n, secret] of SECRETS.entries()) {
      d.task(`t${n}`, {
        run: (_, { mask, log }) => {
          mask(secret);
          log(`<${texts[n]}>`);
        },
      });
    }
  });
  const { tasks } = await runDag(printing);
  return SECRETS.map((secret, n) => ({ secret, log: tasks[`t${n}`]?.log ?? "" })).filter(
    ({ log }) => !expected.test(log),
  );
}

test.each(
  ["C", "C.UTF-8"].flatMap((locale) => [
    ['printf %q "$s"', locale],
    ['printf %q A"$s"Z', locale],
    ['(set -x; : "$s") 2>&1', locale],
    ['(set -x; : A"$s"Z) 2>&1', locale],
  ]),
)("hides what bash prints for %s in the locale %s", async (command, locale) => {
  const printed = execFileSync(
    "bash",
    ["--norc", "-c", `for s; do ${command}; printf '\\0'; done`, "bash", ...SECRETS],
    {
      env: { PATH: process.env.PATH, LC_ALL: locale },
      encoding: "utf8",
    },
  );
  expect(await unmasked(printed, /<(\+ : )?(\$?')?A?\*\*\*Z?'?\n?>/)).toEqual([]);
});

test.each(["repr(s)", "ascii(s)", "repr(s.encode())", "repr(s + '\"')", "repr(s.encode() + b'\"')", "shlex.quote(s)"])(
  "hides what Python prints for %s",
  async (expression) => {
    const script = `import json, shlex, sys\nfor s in json.load(sys.stdin): print(${expression}, end="\\0")`;
    const printed = execFileSync("python3", ["-X", "utf8", "-c", script], {
      input: JSON.stringify(SECRETS),
      encoding: "utf8",
    });
    expect(await unmasked(printed, /<b?['"]?\*\*\*"?['"]?>/)).toEqual([]);
  },
);
