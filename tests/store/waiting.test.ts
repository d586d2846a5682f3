/** Those who wait must leave the processor to the one that they are waiting for. */
import { expect, test } from "bun:test";
import { pollMs } from "../../src/gate/model/calls.ts";
import { pauseAfter, poll, STUCK_MS } from "../../src/store/waiting.ts";

test("a short wait for a lock keeps its pace, and a long one still notices a stuck process", () => {
  expect(pauseAfter(0, 8)).toBe(8);
  expect(pauseAfter(120_000, 8)).toBeLessThan(STUCK_MS / 4);
});

// A busy machine only makes the looks fewer. At a steady pace there would be about 150.
test("a writer that has waited long looks at the lock ever more rarely", async () => {
  const end = performance.now() + 750;
  let looks = 0;
  const attempt = () => {
    looks += 1;
    if (performance.now() < end) throw new Error("locked");
    return "taken";
  };
  expect(await poll(() => true, 8, attempt)).toBe("taken");
  expect(looks).toBeLessThan(60);
});

test("up to 64 writers who wait for a model look at its answer 170 times a second at most", () => {
  expect(pollMs(1)).toBe(25);
  for (const writers of [4, 16, 64]) expect((writers * 1000) / pollMs(writers)).toBeLessThan(170);
});
