import { expect, spyOn, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

test("an import whose groups run out of time brings each part once, in order", async () => {
  const box = new Sandbox();
  const steward = new Steward({ author: "lead", env: box.environment });
  await steward.init({ goal_id: "demo", goal: "Ship the video pipeline" });
  const texts = Array.from({ length: 700 }, (_, at) => `Encoded clip ${at}`);
  const file = join(box.environment.cwd, "OLD.md");
  writeFileSync(file, `## Done\n\n${texts.map((text) => `- ${text}\n`).join("")}`);
  let now = 0;
  const clock = spyOn(performance, "now").mockImplementation(() => (now += 60_000));
  try {
    const { parts } = await steward.import({ path: file });
    expect(parts.map(({ outcome, entry }) => `${outcome} ${entry}`)).toEqual(
      texts.map((_, at) => `added C-${at + 1}`),
    );
    expect((await steward.show()).completed.map(({ text }) => text)).toEqual(texts);
  } finally {
    clock.mockRestore();
    await steward.close();
  }
});
