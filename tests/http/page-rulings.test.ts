import { expect } from "bun:test";
import { useBrowser } from "../support/browser.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

const say = (topic: string, value: string) => ({
  section: "decisions",
  author_ref: `${value}-fan`,
  content: { text: `The ${topic} is ${value}`, key: topic, value, evidence: [`${value}.md`] },
});

async function clashes(topics: string[], env = {}) {
  const sandbox = await Sandbox.withStore(env);
  await sandbox.submit(topics.flatMap((topic) => [say(topic, "red"), say(topic, "blue")]));
  return sandbox;
}

const decisions = async (sandbox: Sandbox) =>
  (await sandbox.ok(["show"])).decisions.map(({ text }) => text);
const rulings = async (sandbox: Sandbox) =>
  (await sandbox.ok(["escalations", "--all"])).escalations.map(
    ({ ruling }) => ruling && `${ruling.outcome} ${ruling.by} ${ruling.via}`,
  );
const ready = (page, id: string) =>
  page.locator(`.case[data-key="${id}"] button:enabled`).first().waitFor();

browserTest(
  "a person sees both sides, and rules by click and by key until nothing waits",
  async () => {
    const sandbox = await clashes(["door", "roof", "wall", "gate"]);
    await sandbox.run(["dispute", "D-1", "D-3"]);
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link);
    await ready(page, "E-1");
    expect(page.url()).toBe(`${server.url}/#/escalations/E-1`);
    expect(await page.title()).toBe("(5) demo · handoff-steward");
    expect(await page.texts(".side .words")).toEqual(["The door is red", "The door is blue"]);
    expect(await page.texts(".side mark")).toEqual(["red", "blue"]);
    expect(await page.texts(".side .who")).toEqual(["red-fan", "blue-fan"]);
    expect(await page.texts(".challenger code")).toEqual(["door = blue", "blue.md"]);

    await page.getByLabel("Ruling as").pressSequentially("Ada Blake");
    await page.getByLabel("Ruling as").fill("Ada");
    await page.getByRole("button", { name: "Keep D-1" }).dblclick();
    await ready(page, "E-2");
    await page.keyboard.press("a");
    await ready(page, "E-3");
    await page.keyboard.press("b");
    await ready(page, "E-4");
    await page.keyboard.press("e");
    await page.keyboard.type(", a dark blue");
    await page.keyboard.press("Control+Enter");
    await ready(page, "E-5");
    await page.keyboard.press("1");
    await page.sees("Nothing waits for you", ".empty");

    const live = ["door is red", "roof is blue", "wall is blue", "gate is blue, a dark blue"];
    expect(await decisions(sandbox)).toEqual(live.map((words) => `The ${words}`));
    expect(await rulings(sandbox)).toEqual(
      ["rejected", "accepted", "accepted", "amended", "superseded"].map(
        (outcome) => `${outcome} Ada page`,
      ),
    );
  },
);

browserTest(
  "live updates spare a half-typed amendment, and somebody else's ruling moves nothing under a key",
  async () => {
    const sandbox = await clashes(["door", "roof"]);
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link);
    await ready(page, "E-1");
    await page.keyboard.press("e");
    await page.keyboard.type(" or");
    await sandbox.submit(say("roof", "green"));
    await page.sees("The roof is green", ".queue");
    await page.keyboard.type(" teal");
    expect(await page.locator("textarea").inputValue()).toBe("The door is blue or teal");

    await sandbox.ok(["resolve", "E-1", "--reject", "--by", "Grace"]);
    await page.sees("Grace", ".outcome");
    await page.keyboard.press("a");
    await page.keyboard.press("s");
    await ready(page, "E-2");
    expect(await rulings(sandbox)).toEqual(["rejected Grace script", undefined, undefined]);
  },
);

browserTest(
  "a ruling on an outdated brief is not applied, and the new brief is shown",
  async () => {
    const sandbox = await clashes(["door"]);
    await sandbox.submit(say("door", "green"));
    await sandbox.ok(["resolve", "E-1", "--accept", "--supersede", "D-1", "--by", "Grace"]);
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link);
    await page.sees("Since superseded by D-2: The door is blue");
    await page.keyboard.press("a");
    await page.sees("Not applied", "#notice");
    await page.sees("Accept, superseding D-2");
    expect(await decisions(sandbox)).toEqual(["The door is blue"]);
  },
);

browserTest(
  "the judge's probabilities are bars, and an agent's server asks who rules",
  async () => {
    using jev = new JevStandIn();
    const sandbox = await Sandbox.withStore(jev.env);
    await sandbox.ok(["add", "decisions", "Encode on the server"]);
    jev.conflict = () => 0.85;
    jev.answers = { merge_risk: { 1: 0.5, 2: 0.5 } };
    await sandbox.run(["add", "decisions", "Encode in the browser"]);
    await using server = await Served.start(sandbox, undefined, { env: { CLAUDECODE: "1" } });
    await using page = await visit(server.link);
    await ready(page, "E-1");
    const bar = (name: string) => page.getByRole("progressbar", { name }).getAttribute("value");
    expect([await bar("Contradicts D-1"), await bar("Risk in merging")]).toEqual(["0.85", "0.75"]);
    await page.keyboard.press("k");
    await page.sees("Type your name first");
    await page.keyboard.type("Ada\nk");
    await page.sees("Nothing waits for you", ".empty");
    expect(await rulings(sandbox)).toEqual(["rejected Ada page"]);
  },
);

browserTest("a held removal and a notice are settled too", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.submit(say("door", "red"));
  await sandbox.run(["remove", "D-1"]);
  sandbox.write(".handoff/demo/canonical.json", "not JSON at all");
  await sandbox.run(["reconcile"]);
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await page.sees("Asks to remove D-1");
  expect(await page.getByRole("button", { name: "Amend" }).count()).toBe(0);
  await page.keyboard.press("a");
  await ready(page, "E-2");
  await page.sees("canonical.json", ".case");
  await page.keyboard.press("k");
  await page.sees("Nothing waits for you", ".empty");
  expect([await decisions(sandbox), await rulings(sandbox)]).toEqual([
    [],
    ["accepted tester page", "rejected tester page"],
  ]);
});

browserTest("a closed case's ruling is taken back with one click", async () => {
  const sandbox = await clashes(["door"]);
  await sandbox.ok(["resolve", "E-1", "--accept", "--supersede", "D-1", "--by", "Ada"]);
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await page.getByText("Nothing waits for you").waitFor();
  await page.evaluate(() => localStorage.setItem("person", "Ada"));
  await page.goto(`${server.url}/#/escalations/E-1`);
  await page.getByRole("button", { name: "Take the ruling back" }).click();
  await page.getByRole("button", { name: "Keep D-1" }).waitFor();
  expect(await decisions(sandbox)).toEqual(["The door is red"]);
  expect(await rulings(sandbox)).toEqual([undefined]);
});
