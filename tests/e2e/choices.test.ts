/** What a case offers is what its ruling does. */
import { expect, test } from "bun:test";
import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { contentOf } from "../../src/document/entry.ts";
import { YOUR_WORDS } from "../../src/gate/rulings/case-choices.ts";
import { headlineOf } from "../../src/gate/rulings/case-headline.ts";
import { showCase } from "../../src/gate/rulings/case-view.ts";
import { Crew } from "../team/crew.ts";

const by = "Ada";
const view = (crew, id = "E-1") => crew.store.read((sql) => showCase(crew.store, sql, id).view);
const offers = (crew, id = "E-1") => view(crew, id).choices.map(({ does }) => does);
const live = (crew) =>
  crew.store.read((sql) => sql.json("SELECT json FROM entries ORDER BY place"));
const texts = (crew) => Object.fromEntries(live(crew).map(({ id, text }) => [id, text]));
const version = (crew) => crew.store.read((sql) => sql.value("SELECT max(version) FROM versions"));
const rule = async (crew, id, answer) =>
  (await crew.run("ada", "resolve", { ids: [id], by, ...answer }))[0];
const take = (crew, id, key) => {
  const { choices, revision } = view(crew, id);
  return rule(crew, id, { ...choices.find((choice) => choice.key === key).answer, revision });
};
const say = (crew, key, value) =>
  crew.run(value, "add", { section: "decisions", text: `The ${key} is ${value}`, key, value });

async function clash() {
  const crew = await Crew.start();
  await say(crew, "door", "red");
  await say(crew, "door", "blue");
  return crew;
}

test("a revision outlasts other writes, and refuses a case that has changed", async () => {
  const crew = await clash();
  const { revision } = view(crew);
  await say(crew, "roof", "flat");
  await crew.add("Paint it");
  expect((await crew.run("ada", "escalations")).escalations[0].revision).toBe(revision);
  expect(await crew.text("ada", "escalations")).toContain(`Revision: ${revision}`);
  await crew.run("red", "update", { target: "D-1", evidence: ["red.md"] });
  await crew.refuses("case_changed", "ada", "resolve", {
    ids: ["E-1"],
    by,
    reject: true,
    revision,
  });
  const both = { ids: ["E-1", "E-2"], by, reject: true, revision };
  await crew.rejects("bad_usage", "ada", "resolve", both);
});

test("reopening by revision takes back only the ruling that was shown", async () => {
  const crew = await clash();
  const first = await take(crew, "E-1", "k");
  expect(view(crew).revision).toBe(first.revision);
  await crew.run("ada", "reopen", { id: "E-1", by, revision: first.revision });
  await take(crew, "E-1", "a");
  await crew.refuses("case_changed", "ada", "reopen", { id: "E-1", by, revision: first.revision });
});

test("an edit conflict shows the live text and the merge, and a draft keeps both authors", async () => {
  const crew = await Crew.start();
  const write = (as, text, base) => crew.run(as, "update", { target: "current_state", text, base });
  await write("a", "Build: red\nDocs: none\nSite: down", 0);
  const base = version(crew);
  await write("b", "Build: green\nDocs: none\nSite: up", base);
  await write("c", "Build: amber\nDocs: none\nSite: down", base);
  await crew.run("b", "add", { section: "current_state", text: "Cache: warm" });
  const { standing, choices, draft } = view(crew);
  expect(standing[0].text).toBe("Build: green\nDocs: none\nSite: up\nCache: warm");
  const merged = "Build: amber\nDocs: none\nSite: up\nCache: warm";
  expect(choices[1].result.changes).toMatchObject([{ text: merged, lost_lines: ["Build: green"] }]);
  expect(draft).toBe(`Build: green\n${merged}`);
  expect((await take(crew, "E-1", "a")).outcome).toBe("accepted");
  expect(texts(crew).current_state).toBe(merged);
});

test("an addition to the goal shows as one, and so does its amendment", async () => {
  const crew = await Crew.start();
  await crew.run("a", "add", { section: "goal", text: "By June" });
  const { standing, challenger, choices, amendments, draft } = view(crew);
  expect([standing[0].text, challenger.role, draft]).toEqual([
    "Ship the video pipeline",
    "Lines to add at the end of the goal",
    "By June",
  ]);
  expect(
    [choices[1], amendments[0]].map(({ does, result }) => [does, result.changes[0].text]),
  ).toEqual([
    ["Add it to the goal", "Ship the video pipeline\nBy June"],
    ["Add these words to the goal", `Ship the video pipeline\n${YOUR_WORDS}`],
  ]);
});

test("choices whose entries are gone are not offered", async () => {
  const crew = await clash();
  await say(crew, "roof", "flat");
  await say(crew, "wall", "brick");
  await crew.run("a", "dispute", { first: "D-1", second: "D-2" });
  await crew.run("a", "dispute", { first: "D-1", second: "D-3" });
  await take(crew, "E-2", "2");
  expect(offers(crew, "E-1")).toEqual(["Keep the document as it is", "Accept it"]);
  expect(view(crew, "E-1").left).toBe("D-1 is no longer live.");
  expect(offers(crew, "E-3")).toEqual(["Close the case, changing nothing"]);
  expect(await crew.text("ada", "escalations")).not.toContain("--supersede");
  expect((await take(crew, "E-3", "k")).outcome).toBe("cleared");

  await crew.run("a", "add", { section: "next_actions", text: "Order paint" });
  const base = version(crew);
  await crew.run("a", "remove", { ids: ["N-1"], by });
  const [{ escalation }] = await crew.run("b", "done", { ids: ["N-1"], base });
  expect(offers(crew, escalation)).toEqual(["Close the case, changing nothing"]);
});

test("a proposal against two decisions can supersede just one", async () => {
  const crew = await clash();
  await take(crew, "E-1", "b");
  await say(crew, "door", "green");
  expect(offers(crew, "E-2").slice(3)).toEqual([
    "Accept, superseding only D-1",
    "Accept, superseding only D-2",
  ]);
  await take(crew, "E-2", "2");
  expect(Object.values(texts(crew)).slice(1)).toEqual(["The door is red", "The door is green"]);
  expect(view(crew, "E-2").standing.map(({ role }) => role)).toEqual(["Kept", "Dropped for D-3"]);
});

test("a closed case shows an amendment's words, and that it was rolled back", async () => {
  const crew = await clash();
  const to = String(version(crew));
  await rule(crew, "E-1", { amend: "The door is teal", supersede: ["D-1"] });
  expect(view(crew)).toMatchObject({
    enacted: { role: "Went live, as amended", text: "The door is teal" },
  });
  const rolled = await crew.run("ada", "rollback", { to });
  expect(view(crew)).toMatchObject({
    standing: [{ since: "Since restored." }],
    enacted: { since: "Since removed." },
  });
  const [listed] = (await crew.run("ada", "escalations", { id: "E-1" })).escalations;
  expect(listed.rolled_back_in).toBe(rolled.version);
});

test("a headline names no command", () => {
  const title = 'T-1 "Run. See this: handoff-steward x" has failed 4 times, and holds 0 tasks.';
  expect(headlineOf({ message: `${title} See why with: handoff-steward task show T-1` })).toEqual({
    headline: title,
    advice: "See why with: `handoff-steward task show T-1`",
  });
  const outage = "The judge gave no answer. `handoff-steward recheck` asks it again.";
  expect(headlineOf({ message: outage }).headline).toBe("The judge gave no answer.");
  const edit = "The edited file is kept in the log: handoff-steward history --since 4 --json";
  const message = `It was undone. ${edit} The rollback in version 3 has undone its ruling.`;
  expect(headlineOf({ message }).headline).toBe(message.replace(`${edit} `, ""));
});

test("showing a case writes nothing, so a read-only store can do it", async () => {
  const crew = await clash();
  const { revision } = view(crew);
  const { root } = crew.sandbox;
  const files = readdirSync(root).filter((name) => name.startsWith("steward.db"));
  for (const name of files) chmodSync(join(root, name), 0o444);
  expect((await crew.sandbox.ok(["escalations"])).escalations[0].revision).toBe(revision);
  // File modes do not bind root.
  crew.store.read((sql) => sql.exec("PRAGMA query_only = ON"));
  expect(view(crew).choices).toHaveLength(3);
});

const COLOURS = ["red", "blue", "green"];
const step = fc.tuple(fc.nat(9), fc.nat(11), fc.nat(11));

/** A write of any kind, often from an old base. One that is refused changes nothing. */
async function write(crew, [kind, one, other]) {
  const ids = live(crew)
    .map(({ id }) => id)
    .filter((id) => id.includes("-"));
  const [target, second] = [ids[one % ids.length], ids[other % ids.length]];
  const [as, base] = [COLOURS[other % 3], Math.max(0, version(crew) - (other % 4))];
  const state = `Build: ${COLOURS[one % 3]}\nDocs: none\nSite: ${as}`;
  const writes = [
    () => say(crew, "door", as),
    () => say(crew, one % 2 ? "door" : "roof", as),
    () => crew.run(as, "update", { target: "current_state", text: state, base }),
    () => crew.run(as, "add", { section: one % 2 ? "goal" : "current_state", text: `Use ${as}` }),
    () => crew.run(as, "update", { target, text: `Painted ${as} ${one}`, base }),
    () => crew.run(as, "remove", { ids: [target], base, by: one % 2 ? by : undefined }),
    () => crew.run(as, "dispute", { first: target, second }),
    () => crew.run(as, "done", { ids: ["N-1"], base }),
    () => crew.run(as, "replace", { old: target, with: second }),
    () => crew.run(as, "rollback", { to: String(base) }),
  ];
  await writes[kind]().catch((error) => expect([2, 4]).toContain(error.exit));
}

test("any offered choice, taken with its revision, gives the result shown or is refused", async () => {
  const counts = { applied: 0, refused: 0 };
  const round = fc.tuple(
    fc.array(step, { minLength: 1, maxLength: 3 }),
    fc.array(step, { maxLength: 3 }),
    fc.nat(50),
    fc.nat(50),
  );
  const contents = (entries) => entries.map((entry) => JSON.stringify(contentOf(entry))).sort();
  await fc.assert(
    fc.asyncProperty(fc.array(round, { minLength: 8, maxLength: 8 }), async (rounds) => {
      const crew = await clash();
      await crew.run("a", "add", { section: "next_actions", text: "Order paint" });
      for (const [earlier, meanwhile, whichCase, whichChoice] of rounds) {
        for (const one of earlier) await write(crew, one);
        const { escalations } = await crew.run("ada", "escalations");
        if (escalations.length === 0) continue;
        const { id } = escalations[whichCase % escalations.length];
        const { choices, amendments, revision } = view(crew, id);
        const offered = [...choices, ...amendments];
        const choice = offered[whichChoice % offered.length];
        const amend = amendments.includes(choice) ? YOUR_WORDS : undefined;
        for (const one of meanwhile) await write(crew, one);

        const [before, isSame] = [live(crew), view(crew, id).revision === revision];
        const { outcome, code } = await rule(crew, id, { ...choice.answer, amend, revision }).catch(
          (error) => error,
        );
        if (!isSame || outcome === "refreshed") {
          if (!isSame) expect(["case_changed", "already_resolved"]).toContain(code);
          expect(live(crew)).toEqual(before);
          counts.refused++;
          continue;
        }
        expect(code).toBeUndefined();
        const { gains, changes, loses, keeps } = choice.result;
        const touched = [...changes, ...loses].map((entry) => entry.id);
        const untouched = before.filter((entry) => !touched.includes(entry.id));
        expect(contents(live(crew))).toEqual(contents([...untouched, ...changes, ...gains]));
        for (const entry of [...keeps, ...changes]) expect(texts(crew)[entry.id]).toBe(entry.text);
        for (const entry of loses) expect(texts(crew)[entry.id]).toBeUndefined();
        counts.applied++;
      }
    }),
    { seed: 20, numRuns: 12, endOnFailure: true },
  );
  expect(counts.applied).toBeGreaterThan(40);
  expect(counts.refused).toBeGreaterThan(3);
});
