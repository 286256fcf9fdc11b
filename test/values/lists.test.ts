import fc from "fast-check";
import { expect, test } from "vitest";
import { cutIntoPieces, fromParts, PIECE_SIZE, partsOf, sliceParts, valueSize } from "#sdk/contract/index.js";
import { ListIndex } from "#sdk/contract/list-index.js";

const awkward = fc.string({ unit: fc.constantFrom('"', "\\", ",", ":", "[", "]", "{", "}", " ", "😀", "a") });
const json = fc.oneof(fc.jsonValue(), fc.array(awkward), fc.dictionary(awkward, fc.oneof(awkward, fc.jsonValue())));

/** The text as a reference whose pieces end at these places, and the way back. */
function cut(text: string, places: number[]) {
  const ends = [...new Set([...places.map((place) => place % text.length), text.length])].sort((a, b) => a - b);
  const pieces = ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
  const parts = pieces.map((piece, index) => (index % 3 === 2 ? piece : [String(index), 0, piece.length]));
  const read = (value) =>
    partsOf(value)
      .map((part) => (typeof part === "string" ? part : pieces[part[0]].slice(part[1], part[2])))
      .join("");
  return { pieces, parts, read };
}

test("a list's items are those that parsing gives, however its text is cut or spaced", () => {
  const agrees = fc.property(json, fc.array(fc.nat()), fc.constantFrom(0, 2), (given, places, indent) => {
    const text = JSON.stringify(given, null, indent);
    const value = JSON.parse(text);
    const { pieces, parts, read } = cut(text, places);
    const index = new ListIndex();
    for (const piece of pieces) index.push(piece);
    const items = Array.isArray(value) ? value : typeof value === "object" && value ? Object.entries(value) : undefined;
    expect(index.length).toBe(items?.length ?? -1);
    expect(items?.map((_, at) => JSON.parse(read(index.item(parts, at))))).toEqual(items);
  });
  fc.assert(agrees, { seed: 1, numRuns: 2_000 });
});

test("a slice of a reference is that slice of its text", () => {
  const agrees = fc.property(
    fc.string({ minLength: 1 }),
    fc.array(fc.nat()),
    fc.nat(12),
    fc.nat(12),
    (given, places, from, to) => {
      const text = given.replaceAll("@", "a");
      const { parts, read } = cut(text, places);
      const slice = fromParts(sliceParts(parts, from, to));
      expect([read(slice), valueSize(slice)]).toEqual([text.slice(from, to), text.slice(from, to).length]);
    },
  );
  fc.assert(agrees, { seed: 1, numRuns: 1_000 });
});

test("no piece ends inside a character", () => {
  const text = `"${"😀".repeat(PIECE_SIZE)}"`;
  const pieces = [...cutIntoPieces(text)];
  expect([pieces.join(""), pieces.every((piece) => piece.isWellFormed() && piece.length <= PIECE_SIZE)]).toEqual([
    text,
    true,
  ]);
});
