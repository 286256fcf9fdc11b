import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Masker } from "#sdk/contract/masker.js";

function maskerOf(...secrets: string[]) {
  const masker = new Masker();
  for (const secret of secrets) masker.add(secret);
  return masker;
}

describe("masking", () => {
  const secret = `p@ss "wörd"/'s & <more>`;

  it.each<[string, string]>([
    ["as it is", secret],
    ["in JSON", JSON.stringify(secret).slice(1, -1)],
    ["in a URL", encodeURIComponent(secret)],
    ["in a form", new URLSearchParams({ a: secret }).toString().slice(2)],
    ["in base64", Buffer.from(secret).toString("base64")],
    ["in hex", Buffer.from(secret).toString("hex")],
    ["in an inspected object", inspect(secret).slice(1, -1)],
    ["in a shell's quotes", secret.replaceAll("'", "'\\''")],
    ["in an SQL literal", secret.replaceAll("'", "''")],
  ])("hides a secret %s", (_, spelling) => {
    expect(maskerOf(secret).mask(`a ${spelling} b`)).toBe("a *** b");
  });

  it.each([
    ["HTML", String.raw`a\b&#39;c&#34;d$e;&lt;`],
    ["MySQL", String.raw`a\\b''c"d$e;<`],
    ["Hive", "a\\\\b\\'c\\\"d\\u0024e\\u003b<"],
    ["a here-document", String.raw`a\\b'c"d\$e;<`],
    ["tojson", 'a\\\\b\\u0027c\\"d$e;\\u003c'],
  ])("hides a secret as a template quotes it for %s", (_, spelling) => {
    expect(maskerOf(String.raw`a\b'c"d$e;<`).mask(spelling)).toBe("***");
  });

  it.each(["u", "us", "usr"])("hides the password in a basic header of the user %s", (user) => {
    const header = Buffer.from(`${user}:correct-horse`).toString("base64");
    expect(maskerOf("correct-horse").mask(header)).toMatch(/^.{0,7}\*\*\*.{0,4}$/);
  });

  it("hides each line of a key", () => {
    expect(maskerOf("first-line-of-key\nsecond-line-of-key").mask("> second-line-of-key")).toBe("> ***");
  });

  it("hides a long secret that was cut short", () => {
    const token = "0123456789abcdefghij".repeat(5);
    const masker = maskerOf(token, `https://hooks.example.test/${token.toUpperCase()}`);
    expect(masker.mask(`Failing row contains (${token.slice(0, 64)}..., null)`)).toBe(
      "Failing row contains (***..., null)",
    );
    expect(masker.mask("https://hooks.example.test/0123456789ABCDEFG…")).toBe("***…");
    const ordinary = "https://hooks.example.test/status 0123456789abcde";
    expect(masker.mask(ordinary)).toBe(ordinary);
  });

  it("masks the same starts of a long secret wherever the stream is cut", () => {
    const long = "abcabcabcabcabcabcabcXabcabcY";
    const starts = fc.array(fc.nat(long.length).map((length) => long.slice(0, length)));
    fc.assert(
      fc.property(starts, fc.integer({ min: 1, max: 40 }), (parts, size) => {
        const text = parts.join("");
        const masker = maskerOf(long);
        const pieces = text.match(new RegExp(`.{1,${size}}`, "g")) ?? [];
        const streamed = pieces.map((piece) => masker.push(piece, false)).join("") + masker.push("", true);
        expect(streamed).toBe(maskerOf(long).mask(text));
        expect(streamed).not.toContain(long.slice(0, 16));
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it("leaves nothing of secrets that overlap", () => {
    expect(maskerOf("abcdef", "defghi").mask("-abcdefghi-")).toBe("-***-");
  });

  it.each(["", " ", "a", "the", "      "])("leaves text readable when the password is %j", (password) => {
    expect(maskerOf(password).mask("the cat      sat")).toBe("the cat      sat");
  });

  it("masks a stream the same wherever it is cut", () => {
    const text = (minLength: number, maxLength: number) =>
      fc.string({ unit: fc.constantFrom("a", "b"), minLength, maxLength });
    fc.assert(
      fc.property(
        fc.array(text(4, 7), { maxLength: 3 }),
        fc.array(text(0, 6), { size: "medium" }),
        (secrets, pieces) => {
          const masker = maskerOf(...secrets);
          const streamed = pieces.map((piece) => masker.push(piece, false)).join("") + masker.push("", true);
          expect(streamed).toBe(maskerOf(...secrets).mask(pieces.join("")));
          for (const hidden of secrets) expect(streamed).not.toContain(hidden);
        },
      ),
      { seed: 1, numRuns: 500 },
    );
  });
});
