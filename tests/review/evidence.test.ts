import { expect, test } from "bun:test";
import { join } from "node:path";
import { project } from "./project.ts";

const NO_FAULT = [
  ...["https://example.com/a/b.ts", "example.com/docs/a.html", "npm test", "bun test a/b.ts"],
  ...["src/limiter.ts:12", "src/limiter.ts#L3-L9", "src/limiter.ts::limit", "./src/", "limiter.ts"],
  ...["src/*.ts", "feat/login", "Node.js", "v1.2.3", "/api/v1/users", "/var/log/x.log", "#123"],
  ...["owner/repo#4", "@scope/pkg/index.js", "~/notes.md", "../other/a.ts", "user.name"],
];

for (const git of [true, false]) {
  test(`only a path that is not there is missing, ${git ? "with" : "without"} git`, async () => {
    await using p = await project({ git });
    const fair = NO_FAULT.filter((item) => git || item !== "limiter.ts");
    expect((await p.add("evidence_log", "The limit is sixty", ...fair)).warnings).toEqual([]);
    await p.add("notes", "See the limiter", "limiter.ts");
    expect(await p.found()).toEqual([]);
    const { warnings } = await p.add("decisions", "Keep a schema", "db/nope.sql:3", "npm test");
    expect(warnings).toEqual(["The evidence db/nope.sql:3 names a path that is not there."]);
    expect(await p.counted()).toBe(1);
    expect(await p.found()).toEqual(["missing_evidence D-1"]);
    await p.mend();
    expect((await p.steward.entry("D-1")).evidence).toEqual(["npm test"]);
    expect((await p.steward.update({ target: "D-1", drop_evidence: ["npm"] })).warnings).toEqual([
      'D-1 does not cite "npm", so that was not dropped.',
    ]);
  });
}

test("a rename is offered as the mend, through several and with odd names", async () => {
  await using p = await project();
  await p.as("other", join(p.box.project, "src")).add({
    section: "evidence_log",
    text: "The limit is sixty",
    evidence: ["limiter.ts:1"],
  });
  p.sh(`git mv src/limiter.ts src/b.ts; git commit -m one; git mv src/b.ts "src/my rate é.ts"`);
  expect(await p.counted()).toBe(1);
  await p.mend();
  expect((await p.steward.entry("F-1")).evidence).toEqual(["src/my rate é.ts:1"]);
});

test("a finding's file has changed when its bytes have, until that is dismissed", async () => {
  await using p = await project();
  p.box.write("src/limiter.ts", "export const limit = 70;\n");
  await p.add("evidence_log", "The limit is seventy", "src/limiter.ts");
  await p.add("decisions", "Requests are limited", "src/limiter.ts");
  p.sh("git commit -am seventy; touch -d 2001-01-01T00:00:00 src/limiter.ts");
  expect(await p.found()).toEqual([]);
  p.box.write("src/limiter.ts", "export const limit = 80;\n");
  expect(await p.found()).toEqual(["changed_evidence F-1"]);
  await p.steward.review({ dismiss: "F-1", kind: "changed_evidence" });
  expect(await p.found()).toEqual([]);
  p.box.write("src/limiter.ts", "export const limit = 90;\n");
  expect(await p.found()).toEqual(["changed_evidence F-1"]);
  await p.mend();
  await expect(p.steward.review({ dismiss: "F-1" })).rejects.toThrow("There is no finding");
  expect(await p.steward.verify()).toMatchObject({ ok: true });
});

test("a person who cites a changed file again settles its finding", async () => {
  await using p = await project();
  await p.add("evidence_log", "The limit is low", "src/limiter.ts");
  p.box.write("src/limiter.ts", "export const limit = 80;\n");
  expect(await p.found()).toEqual(["changed_evidence F-1"]);
  await p.steward.update({ target: "F-1", evidence: ["src/limiter.ts"], by: "Ada" });
  expect(await p.found()).toEqual([]);
});

test("a file is looked for on its entry's own branch or worktree", async () => {
  await using p = await project();
  p.sh("git worktree add -b side ../side; git checkout -b feat; save src/feat.ts 'new feature'");
  p.sh("save src/limiter.ts 'export const limit = 5;'");
  await p.add("evidence_log", "The feature is limited", "src/feat.ts", "src/limiter.ts");
  p.box.write("../side/draft/plan.md", "Uncommitted");
  const side = p.as("other", join(p.box.folder, "side"));
  await side.add({ section: "evidence_log", text: "A plan exists", evidence: ["draft/plan.md"] });
  p.sh("git checkout main");
  expect(await p.found()).toEqual([]);
  p.sh("git merge --squash feat; git commit -m squashed; git branch -D feat");
  expect(await p.found()).toEqual([]);
  p.sh("git rm src/feat.ts; save src/limiter.ts 'export const limit = 6;'");
  expect(await p.found()).toEqual(["missing_evidence F-1", "changed_evidence F-1"]);
  await p.mend();
});
