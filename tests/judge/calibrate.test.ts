import { expect, test } from "bun:test";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";
import { range, storeOnJev, storeWithConflict } from "../support/steps.ts";

const pair = (label, b) => JSON.stringify({ a: "An entry", b, label });
const at = ({ thresholds }, wanted) => thresholds.find(({ threshold }) => threshold === wanted);

test("it counts each threshold, suggests the best, and changes nothing", async () => {
  using jev = new JevStandIn();
  jev.conflict = (proposed) => Number(proposed);
  const box = await storeOnJev(jev);
  const pairs = range(10).flatMap((n) => [
    pair("conflict", n < 8 ? "0.45" : "0.9"),
    pair("compatible", "0.25"),
  ]);
  box.write("pairs.jsonl", `\ufeff${pairs.join("\r\n")}\r\n\r\n`);
  const before = (await box.run(["export"])).stdout;
  const result = await box.ok(["calibrate", "--pairs", "pairs.jsonl"]);
  expect(result).toMatchObject({
    judge: "jev",
    conflicts: 10,
    compatible: 10,
    current: 0.6,
    suggested: 0.4,
  });
  expect(at(result, 0.2)).toMatchObject({ caught: 10, missed: 0, false_alarms: 10 });
  expect(at(result, 0.6)).toMatchObject({ caught: 2, missed: 8, false_alarms: 0 });
  expect((await box.run(["export"])).stdout).toBe(before);

  jev.fault = "unauthorized";
  expect((await box.run(["calibrate", "--pairs", "pairs.jsonl"])).error.code).toBe(
    "judge_unavailable",
  );
});

test.each([
  [["--reject"], { caught: 1, false_alarms: 0 }],
  [["--accept", "--supersede", "D-1"], { caught: 1, false_alarms: 0 }],
  [["--accept", "--coexist"], { caught: 0, false_alarms: 1 }],
])("a ruling of %j labels its pair", async (ruling, outcome) => {
  const box = await storeWithConflict();
  expect((await box.run(["calibrate"])).error.code).toBe("no_rulings");
  await box.ok(["resolve", "E-1", "--by", "Ana", ...ruling]);
  const result = await box.ok(["calibrate"]);
  expect(result).toMatchObject({ source: "rulings", suggested: null });
  expect(at(result, 0.6)).toMatchObject(outcome);
});

test("a bad pair is named by its line", async () => {
  const box = await Sandbox.withStore();
  const input = `${pair("conflict", "One")}\n${pair("perhaps", "Two")}\n`;
  const { code, error } = await box.run(["calibrate", "--pairs", "-"], { input });
  expect(code).toBe(2);
  expect(error.message).toMatch(/line 2.*label/);
});
