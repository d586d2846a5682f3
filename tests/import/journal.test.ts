import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { read } from "./read.ts";

const session = (day: number, rule: string) => `## 2026-03-0${day}\n### Decisions\n- ${rule}\n`;
const OLD = session(1, "Use Redis for the session cache");
const NEW = session(2, "Do not use Redis for the session cache");

async function importInto(sandbox: Sandbox, text: string) {
  writeFileSync(join(sandbox.project, "HANDOFF.md"), `# Log\n${text}`);
  return (await sandbox.ok(["import", "HANDOFF.md"])).counts;
}

test.each([[[OLD + NEW, OLD + NEW]], [[NEW + OLD]], [[OLD, OLD + NEW]]])(
  "the later session's rule is live and nothing is held (%#)",
  async (editions) => {
    const sandbox = await Sandbox.withStore();
    for (const text of editions) expect((await importInto(sandbox, text)).held).toBe(0);
    const { decisions } = JSON.parse(
      await Bun.file(
        join((await sandbox.ok(["import", "HANDOFF.md"])).store, "canonical.json"),
      ).text(),
    );
    expect(decisions.map(({ text }) => text)).toEqual([
      expect.stringContaining("Do not use Redis"),
    ]);
  },
);

test("a clash with another entry of the store is still held", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.ok(["add", "decisions", "Use Redis for the session cache"]);
  writeFileSync(join(sandbox.project, "HANDOFF.md"), `# Log\n${session(1, "Ship weekly")}${NEW}`);
  await expect(sandbox.ok(["import", "HANDOFF.md"])).rejects.toThrow();
  expect((await sandbox.ok(["escalations"])).escalations).toHaveLength(1);
});

test.each([
  [
    [1, 2, 2],
    [2, 1, 0],
  ],
  [
    [2, 2, 1],
    [0, 1, 2],
  ],
  [
    [2, 2, 1, 1, 2],
    [0, 1, 4, 3, 2],
  ],
])("sessions on the days %j have the ages %j", (days, ages) => {
  const text = days.map((day, at) => session(day, `Rule ${at}`)).join("");
  const { parts } = read({ "HANDOFF.md": `# Log\n${text}` });
  const rules = parts.filter(({ section }) => section === "decisions");
  expect(rules.map(({ sessionAge }) => sessionAge)).toEqual(ages);
});
