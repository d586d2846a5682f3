import { expect, test } from "bun:test";
import { Steward } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

async function started() {
  const steward = new Steward({ env: new Sandbox().environment, author: "ada" });
  await steward.init({ goal: "Ship the service" });
  return steward;
}

test("a brief since a version has what changed for its reader, and nothing else", async () => {
  const steward = await started();
  await steward.add({ section: "decisions", text: "Logs are JSON" });
  await steward.add({ section: "decisions", text: "Uploads go to the disk" });
  const { version: since } = await steward.add({ section: "blockers", text: "No bucket yet" });
  await steward.update({ target: "D-2", text: "Uploads go to S3" });
  await steward.remove({ ids: ["B-1"] });
  await steward.add({ section: "open_questions", text: "Came and went?" });
  await steward.remove({ ids: ["Q-1"] });
  const { version } = await steward.add({ section: "evidence_log", text: "S3 takes 40 ms" });

  const { brief } = await steward.brief({ since });
  expect(brief.split("\n").filter((line) => /^[->]/.test(line))).toEqual([
    "- B-1 removed by `ada`. It said: No bucket yet",
    "- D-2 replaced by `ada`, now D-3. It said: Uploads go to the disk",
    "- D-3 by `ada`: Uploads go to S3",
    "- F-1 by `ada`: S3 takes 40 ms",
  ]);
  expect((await steward.brief({ since: version })).brief).toEndWith(
    `No entry has changed since version ${version}.\n`,
  );
  expect((await steward.brief({ since: 0 })).brief).toContain("Logs are JSON");
  expect(steward.brief({ since: 99 })).rejects.toMatchObject({ code: "unknown_version" });
});

test("it stays within the brief's size, and says where the rest is", async () => {
  const steward = await started();
  const ids = [];
  for (let n = 0; n < 12; n++)
    ids.push((await steward.add({ section: "notes", text: `${n} ${"word ".repeat(400)}` })).entry);
  await steward.remove({ ids });
  const { brief } = await steward.brief({ since: 12 });
  expect(Buffer.byteLength(brief)).toBeLessThan(8000);
  expect(brief).toContain("`handoff-steward diff 12`");
});
