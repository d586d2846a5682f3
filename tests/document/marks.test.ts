import { expect, test } from "bun:test";
import fc from "fast-check";
import { markDifferences } from "../../src/text/word-marks.ts";

const shown = (one: string, other: string) =>
  markDifferences(one, other).map((pieces) =>
    pieces.map(({ text, marked }) => (marked ? `[${text}]` : text)).join(""),
  );

test.each([
  [
    "Store it in PostgreSQL.",
    "Store it in SQLite.",
    "Store it in [PostgreSQL].",
    "Store it in [SQLite].",
  ],
  ["Wait 1.5 s", "Wait 1.25 s", "Wait [1.5] s", "Wait [1.25] s"],
  [
    "Use the cache",
    "Do not ever\nUse  the cache",
    "Use the cache",
    "[Do not ever]\nUse  the cache",
  ],
  ["缓存使用Redis", "缓存不使用Redis", "缓存使用Redis", "缓存[不]使用Redis"],
])("%j against %j", (one, other, ...marked) => {
  expect(shown(one, other)).toEqual(marked);
});

test("long texts with nothing in common are left unmarked", () => {
  const words = (letter: string) => Array.from({ length: 5000 }, (_, n) => letter + n).join(" ");
  expect(shown(words("a"), words("b"))).toEqual([words("a"), words("b")]);
});

test("marking never changes a text", () => {
  const text = fc.string({
    unit: fc.oneof(
      fc.constantFrom(" ", "\n", "a", "1.", "\u0301", "字"),
      fc.string({ unit: "binary", maxLength: 2 }),
    ),
  });
  const keepsBoth = fc.property(text, text, (one, other) => {
    expect(
      markDifferences(one, other).map((pieces) => pieces.map(({ text }) => text).join("")),
    ).toEqual([one, other]);
  });
  fc.assert(keepsBoth, { seed: 7, numRuns: 300 });
});
