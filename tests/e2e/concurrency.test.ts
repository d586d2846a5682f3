import { expect, test } from "bun:test";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { MONGO, POSTGRES, range, storeOnJev, storeWithConflict, texts } from "../support/steps.ts";

/** Sixteen workers at once, each starting ten processes in turn. */
async function sixteenByTen(run: (worker: number, step: number) => Promise<unknown>) {
  const workers = range(16).map(async (worker) => {
    const results = [];
    for (const step of range(10)) results.push(await run(worker, step));
    return results;
  });
  return (await Promise.all(workers)).flat();
}

test("160 proposals from one base version all land, in consecutive versions, under polling readers", async () => {
  const box = await Sandbox.withStore();
  let writing = true;
  const readers = range(4).map(async () => {
    while (writing) await box.ok(["status"]);
  });
  const outcomes = await sixteenByTen((worker, step) =>
    box.submit({
      section: "notes",
      base_version: 0,
      author_ref: `w${worker}`,
      content: `Worker ${worker} note ${step}`,
    }),
  );
  writing = false;
  await Promise.all(readers);
  expect(outcomes.map(({ code }) => code)).toEqual(range(160).map(() => 0));
  expect(outcomes.map(({ json }) => json.version).sort((a, b) => a - b)).toEqual(
    range(160).map((index) => index + 1),
  );
  expect(new Set(texts(JSON.parse(box.read(".handoff/demo/canonical.json")).notes)).size).toBe(160);
  expect(await box.ok(["verify"])).toMatchObject({ ok: true, version: 160 });
});

test("160 additions of evidence to one entry are all there", async () => {
  const box = await Sandbox.withStore();
  await box.ok(["add", "decisions", POSTGRES]);
  await sixteenByTen((worker, step) =>
    box.ok([
      "update",
      "D-1",
      "--evidence",
      `runs/${worker}-${step}.log`,
      "--base",
      "1",
      "--as",
      `w${worker}`,
    ]),
  );
  expect(new Set((await box.ok(["show", "D-1"])).evidence).size).toBe(160);
  expect(await box.ok(["verify"])).toMatchObject({ ok: true, version: 161 });
});

test.each(["local", "jev"])(
  "of eight contradicting decisions at once, one goes live (%s)",
  async (judge) => {
    using jev = new JevStandIn();
    jev.conflict = () => 0.97;
    jev.delayMs = 100;
    const box = await Sandbox.withStore(judge === "jev" ? jev.env : {});
    const rivals = range(8).map((index) => `The request timeout is ${10 * (index + 1)} seconds`);
    const outcomes = await Promise.all(
      rivals.map((text, index) => box.run(["add", "decisions", text, "--as", `a${index}`])),
    );
    expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 3, 3, 3, 3, 3, 3, 3]);
    const [winner, ...others] = texts((await box.ok(["show"])).decisions);
    expect(others).toEqual([]);
    const briefs = range(7).map((index) =>
      JSON.parse(box.read(`.handoff/demo/escalations/esc-${index + 1}.json`)),
    );
    expect([winner, ...briefs.map(({ proposal }) => proposal.text)].sort()).toEqual(rivals);
    for (const brief of briefs)
      expect(brief).toMatchObject({ reason: "conflict", conflicts: [{ id: "D-1", text: winner }] });
  },
);

test("sixteen submits wait for the judge together, and hold up neither reads nor other writes", async () => {
  using jev = new JevStandIn();
  const box = await storeOnJev(jev);
  await box.ok(["config", "set", "judge_deadline_seconds", "100"]);
  jev.hold();
  const submits = range(16).map((index) =>
    box.ok(["add", "decisions", `Module ${index} has an owner`]),
  );
  await until(() => jev.inFlight === 16, "sixteen requests in flight");
  expect(await box.ok(["status"])).toMatchObject({ version: 0, undecided_proposals: 16 });
  await box.ok(["config", "set", "confidence_floor", "0.4"]);
  jev.release();
  await Promise.all(submits);
  expect((await box.ok(["status"])).counts.decisions).toBe(16);
});

test("of racing rulings the first wins, and the others exit 4", async () => {
  const box = await storeWithConflict();
  const answers = [["--reject"], ["--accept", "--supersede", "D-1"]];
  const outcomes = await Promise.all(
    range(8).map((index) =>
      box.run(["resolve", "E-1", ...answers[index % 2], "--by", `p${index}`]),
    ),
  );
  expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 4, 4, 4, 4, 4, 4, 4]);
  const { by, outcome } = outcomes.find(({ code }) => code === 0).json;
  for (const loser of outcomes.filter(({ code }) => code === 4))
    expect(loser.error.message).toContain(`by ${by}`);
  expect(texts((await box.ok(["show"])).decisions)).toEqual([
    outcome === "rejected" ? POSTGRES : MONGO,
  ]);
});

test("of two rulings that each replace one decision, the second finds its brief refreshed", async () => {
  const box = await storeWithConflict();
  await box.run(["add", "decisions", "State storage uses MySQL", "--as", "gemini"]);
  const rule = (id: string) =>
    box.run(["resolve", id, "--accept", "--supersede", "D-1", "--by", "Ada"]);
  const outcomes = await Promise.all([rule("E-1"), rule("E-2")]);
  expect(outcomes.map(({ code }) => code).sort()).toEqual([0, 3]);
  expect((await box.ok(["show"])).decisions).toMatchObject([{ id: "D-2" }]);
  expect((await box.ok(["escalations"])).escalations).toMatchObject([
    { conflicts: [{ id: "D-2" }] },
  ]);
});

test("one request_id sent by eight processes at once is one entry", async () => {
  const box = await Sandbox.withStore();
  const verdicts = await Promise.all(
    range(8).map(() => box.ok(["add", "notes", "Once", "--request-id", "r1"])),
  );
  for (const verdict of verdicts)
    expect(verdict).toMatchObject({ action: "auto_commit", proposal: "P-1", entry: "R-1" });
});

test("eight inits of one goal at once make one store", async () => {
  const box = new Sandbox();
  const results = await Promise.all(range(8).map(() => box.init()));
  expect(results.filter(({ created }) => created)).toHaveLength(1);
  expect(await box.ok(["verify"])).toMatchObject({ ok: true, version: 0 });
});
