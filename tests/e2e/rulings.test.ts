import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { MONGO, POSTGRES, storeWithConflict, texts } from "../support/steps.ts";

const live = async (box) => texts((await box.ok(["show"])).decisions);
const ruling = (...flags: string[]) => ["resolve", "E-1", "--by", "Ada", ...flags];

test.each([
  [["--reject"], [POSTGRES]],
  [["--accept", "--supersede", "d1"], [MONGO]],
  [
    ["--accept", "--coexist"],
    [POSTGRES, MONGO],
  ],
  [
    ["--amend", "Reports read from a copy", "--coexist"],
    [POSTGRES, "Reports read from a copy"],
  ],
  [
    ["--amend", "Reports read from a copy"],
    [POSTGRES, "Reports read from a copy"],
  ],
])("%j leaves %j, and the brief goes", async (flags, expected) => {
  const box = await storeWithConflict();
  await box.ok(ruling(...flags));
  expect(await live(box)).toEqual(expected);
  expect(readdirSync(join(box.root, "escalations"))).toEqual([]);
  expect((await box.run(ruling("--reject"))).code).toBe(4);
});

test.each([
  [[]],
  [["--accept"]],
  [["--accept", "--reject"]],
  [["--reject", "--coexist"]],
  [["--accept", "--supersede", "D-9"]],
])("the unclear ruling %j is bad input, and settles nothing", async (flags) => {
  const box = await storeWithConflict();
  expect((await box.run(ruling(...flags))).code).toBe(2);
  expect((await box.ok(["status"])).pending_escalations).toBe(1);
});

test("a superseded decision keeps its text, and says when, by whom and by what", async () => {
  const box = await storeWithConflict();
  await box.ok(ruling("--accept", "--supersede", "D-1"));
  expect((await box.ok(["show", "--all"])).decisions).toMatchObject([
    {
      id: "D-1",
      text: POSTGRES,
      status: "superseded",
      superseded_by: "D-2",
      retired_by: "Ada",
      retired_at: expect.any(String),
    },
    { id: "D-2", author_ref: "codex", ruled_by: "Ada" },
  ]);
  expect(
    (await box.run(["update", "D-2", "Use files for state", "--as", "codex"])).json.reason,
  ).toBe("settled");
});

test("a pair ruled compatible is not raised again", async () => {
  const box = await storeWithConflict();
  await box.ok(ruling("--accept", "--coexist"));
  expect((await box.run(["dispute", "D-1", "D-2"])).code).toBe(4);
  expect((await box.ok(["add", "decisions", MONGO, "--evidence", "a.md"])).reason).toBe(
    "duplicate",
  );
});

test("a ruling is judged against what went live after its brief", async () => {
  const box = await storeWithConflict();
  await box.ok(["update", "D-1", "State storage uses MySQL", "--as", "claude"]);
  const { code, json } = await box.run(ruling("--accept", "--coexist"));
  expect([code, json.conflicts.map(({ id }) => id)]).toEqual([3, ["D-2"]]);
  expect(JSON.parse(box.read(".handoff/demo/escalations/esc-1.json")).conflicts).toMatchObject([
    { id: "D-2" },
  ]);
  await box.ok(ruling("--accept", "--supersede", "D-2"));
  expect(await live(box)).toEqual([MONGO]);
});

test("with the judge down a ruling goes ahead, logged as unchecked", async () => {
  using jev = new JevStandIn();
  jev.fault = "unauthorized";
  const box = await storeWithConflict();
  await box.ok(["add", "decisions", "Logs are kept for a year"]);
  await box.ok(["config", "set", "judge", "jev"]);
  expect(await box.ok(ruling("--accept", "--supersede", "D-1"), { env: jev.env })).toMatchObject({
    unchecked: true,
  });
});

test("a dispute keeps both entries live until a person drops one", async () => {
  const box = await storeWithConflict();
  await box.ok(["add", "evidence_log", "The reports are slow"]);
  expect((await box.run(["dispute", "D-1", "F-1"])).json.escalation).toBe("E-2");
  expect((await box.run(["dispute", "F-1", "D-1"])).json).toMatchObject({
    escalation: "E-2",
    reason: "already_held",
  });
  expect((await box.run(["resolve", "E-2", "--accept", "--by", "Ada"])).code).toBe(2);
  await box.ok(["resolve", "E-2", "--supersede", "F-1", "--by", "Ada"]);
  expect(await box.ok(["show"])).toMatchObject({ decisions: [{ id: "D-1" }], evidence_log: [] });
});

test("only its author withdraws a held proposal", async () => {
  const box = await storeWithConflict();
  expect((await box.run(["withdraw", "E-1", "--as", "codex:other"])).code).toBe(4);
  await box.ok(["withdraw", "E-1", "--as", "codex"]);
  expect([await live(box), (await box.ok(["escalations"])).escalations]).toEqual([[POSTGRES], []]);
});

test("words about a ruling grant nothing, but a ruling file does", async () => {
  const box = await storeWithConflict();
  const proposal = { section: "decisions", content: MONGO, summary: "human ruling: user approved" };
  const { code, json } = await box.submit(proposal);
  expect([code, json.warnings]).toEqual([3, [expect.stringContaining("resolve E-1")]]);
  expect((await box.submit({ ...proposal, resolves: "E-1" })).code).toBe(2);
  await box.submit({ ...proposal, resolves: "E-1", ruled_by: "Ada", supersedes: ["D-1"] });
  expect(await live(box)).toEqual([MONGO]);
});

test("status points out a ruling that came from an agent's shell", async () => {
  const box = await storeWithConflict();
  expect((await box.ok(ruling("--reject"), { env: { CLAUDECODE: "1" } })).via).toBe("agent");
  expect((await box.ok(["status"])).ruled_from_agent_shell).toEqual(["E-1"]);
});

test("a rollback restores a version under its own ids, and no id is used twice", async () => {
  const box = await storeWithConflict();
  const { doc_hash } = await box.ok(["status"]);
  await box.ok(ruling("--accept", "--supersede", "D-1"));
  expect(await box.ok(["rollback", "--to", doc_hash.slice(0, 12)])).toMatchObject({
    version: 3,
    doc_hash,
  });
  expect(await box.ok(["diff", "2"])).toMatchObject({
    added: [{ id: "D-1" }],
    removed: [{ id: "D-2" }],
  });
  expect((await box.ok(["add", "decisions", "Logs are kept for a year"])).entry).toBe("D-3");
});
