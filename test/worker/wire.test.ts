import fc from "fast-check";
import { expect, test } from "vitest";
import { fromWire, toWire } from "#sdk/contract/wire.js";
import { encodeMessage, messageReader } from "#src/runner/messages.js";

const unit = fc.constantFrom("a", "\0", "\n", '"', "\\", "é", "\u2028", "😀", "\ud800", "\ufeff");
const text = fc
  .tuple(fc.string({ unit, maxLength: 4 }), fc.constantFrom(1, 9_000))
  .map(([piece, times]) => piece.repeat(times));
const { message } = fc.letrec((tie) => ({
  message: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.constantFrom(null, true, 7),
    fc.array(tie("message"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("b", "2", "1", "__proto__", "\0"), tie("message")),
  ),
}));

test("messages come through a pipe unchanged, however it cuts them", () => {
  fc.assert(
    fc.property(fc.array(message, { maxLength: 4 }), fc.array(fc.nat(20_000)), (messages, cuts) => {
      const read = [];
      const take = messageReader((one) => read.push(one));
      let bytes = Buffer.concat(messages.map(encodeMessage));
      for (const cut of [1, 2, ...cuts, bytes.length]) {
        take(bytes.subarray(0, cut));
        // As a reader does that has one buffer for all reads.
        bytes.subarray(0, cut).fill(0);
        bytes = bytes.subarray(cut);
      }
      expect(JSON.stringify(read)).toBe(JSON.stringify(messages));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a long string is not escaped", () => {
  expect(toWire([{ value: '"'.repeat(100_000) }]).length).toBeLessThan(100_100);
});

test.each(['[""]\0[[0,9]]\0abc', '[""]\0[[0,-1]]\0abc', '[""]\0[[0,1]]', '[""]\0{}\0'])("%j is refused", (frame) => {
  expect(() => fromWire(Buffer.from(frame))).toThrow();
});
