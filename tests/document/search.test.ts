import { beforeAll, expect, test } from "bun:test";
import { Steward } from "../../src/index.ts";
import { Sandbox } from "../support/sandbox.ts";

const steward = new Steward({ env: new Sandbox().environment, author: "ada" });
const idsFor = async (text, more = {}) =>
  (await steward.search({ text, ...more })).results.map(({ id }) => id);

beforeAll(async () => {
  await steward.init({ goal: "Ship the service" });
  const decide = (text, more = {}) => steward.add({ section: "decisions", text, ...more });
  await decide(
    "The limiter is a token bucket for each API key, kept in memory and refilled each second",
  );
  await decide("Pages are limited to 50 rows", { basis: "Phones choke on longer lists" });
  await decide("Uploads go to the zeppelin");
  await steward.update({ target: "D-3", text: "Uploads go to the warehouse" });
  for (const text of ["Add rate limit tests", "Document the rate limit", "Check the error rate"])
    await steward.add({ section: "next_actions", text });
  await steward.taskAdd({ title: "Tune the encoder", description: "Mind the keyframe interval" });
  await steward.journalAdd({ text: "Retrying fixed the flaky muxer" });
  await steward.inboxSend({ to: "bob", text: "The staging certificate expires on Monday" });
});

test.each([
  ["rate limit", "D-1"],
  ["error rate", "N-3"],
  ["phones", "D-2"],
  ["keyframes", "T-1"],
  ["t-1", "T-1"],
  ["retries", "J-1"],
  ["certificate", "M-1"],
])("%s finds %s first", async (text, id) => {
  expect((await idsFor(text))[0]).toBe(id);
});

test("a hit says where the words are, and a task how it stands", async () => {
  expect((await steward.search({ text: "keyframe" })).results).toMatchObject([
    { section: "tasks", status: "pending", match: "Mind the keyframe interval" },
  ]);
});

test("a replaced entry is found with --all, after the live one", async () => {
  expect([await idsFor("zeppelin"), await idsFor("uploads", { all: true })]).toEqual([
    [],
    ["D-4", "D-3"],
  ]);
  expect((await steward.search({ text: "zeppelin", all: true })).results).toMatchObject([
    { id: "D-3", status: "superseded", superseded_by: "D-4" },
  ]);
});

test("a section holds for the team's too, and the names of our fields are not found", async () => {
  expect(await idsFor("encoder muxer", { section: "journal" })).toEqual(["J-1"]);
  expect(await idsFor("priority status author", { all: true })).toEqual([]);
});
