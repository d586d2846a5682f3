import { expect, test } from "bun:test";
import { NewsPace } from "../../src/news/pace.ts";

test("only readers that are behind wait, and only for a while", () => {
  let now = 0;
  const pace = new NewsPace(() => now);
  const isTold = (reader, more) =>
    pace.tell(reader, () => {
      now += 10;
      return { news: [{ id: "D-1" }], more };
    }).news.length === 1;

  expect([isTold("slow", 5), isTold("slow", 4), isTold("slow", 3)]).toEqual([true, true, false]);
  expect([isTold("quick", 0), isTold("quick", 0)]).toEqual([true, true]);
  now += 190;
  expect([isTold("slow", 0), isTold("slow", 0)]).toEqual([true, true]);
});
