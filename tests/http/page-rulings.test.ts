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
const ruleBy = async (page, key: string) => {
  await page.locator(`[data-hotkey="${key}"]:enabled`).waitFor();
  await page.keyboard.press(key);
  await page.keyboard.press("Control+Enter");
};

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
    await ruleBy(page, "a");
    await ready(page, "E-3");
    await ruleBy(page, "b");
    await ready(page, "E-4");
    await page.keyboard.press("e");
    await page.keyboard.type(", a dark blue");
    await page.keyboard.press("Control+Enter");
    await ready(page, "E-5");
    await ruleBy(page, "1");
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
    await page.keyboard.type(", as agreed");
    const kept = page.getByLabel("Your words for E-1");
    expect(await kept.inputValue()).toBe("The door is blue or teal, as agreed");
    await page.sees("E-1 was closed elsewhere", ".changed");
    expect(await page.getByRole("button", { name: "Take the ruling back" }).count()).toBe(0);
    await page.getByRole("link", { name: "Next", exact: true }).click();
    await ready(page, "E-2");
    expect(await rulings(sandbox)).toEqual(["rejected Grace script", undefined, undefined]);

    await page.reload();
    await page.getByRole("button", { name: "Propose for Decisions" }).click();
    await kept.waitFor({ state: "detached" });
    expect(await decisions(sandbox)).toContain("The door is blue or teal, as agreed");
  },
);

browserTest(
  "a ruling on an outdated brief is not applied, and the new brief is shown",
  async () => {
    const sandbox = await clashes(["door"]);
    await sandbox.submit(say("door", "green"));
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link);
    await page.route("**/v1/resolve", async (route) => {
      await sandbox.ok(["resolve", "E-2", "--accept", "--supersede", "D-1", "--by", "Grace"]);
      await route.continue();
    });
    await ruleBy(page, "a");
    await page.sees("Not applied", "#notice");
    await ruleBy(page, "r");
    await page.sees("Accept, superseding D-2");
    expect(await decisions(sandbox)).toEqual(["The door is green"]);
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
    await ruleBy(page, "k");
    await page.sees("Type your name first");
    await page.keyboard.type("Ada\n");
    await ruleBy(page, "k");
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
  await ruleBy(page, "a");
  await ready(page, "E-2");
  await page.sees("canonical.json", ".case");
  await ruleBy(page, "k");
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
  await page.evaluate(() => sessionStorage.setItem("person", "Ada"));
  await page.goto(`${server.url}/#/escalations/E-1`);
  await page.getByRole("button", { name: "Take the ruling back" }).click();
  await page.getByRole("button", { name: "Keep D-1" }).waitFor();
  expect(await decisions(sandbox)).toEqual(["The door is red"]);
  expect(await rulings(sandbox)).toEqual([undefined]);
});

const PROSE = ["as agreed, keep both", "k\n", "a\n\n", "1 b ", "ok\n", " a ", "back\t\t\t\t \n"];

browserTest(
  "prose typed at the page, or after a key that was dropped, rules on nothing",
  async () => {
    const sandbox = await clashes(["door", "roof", "wall"]);
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link);
    const sent: string[] = [];
    await page.route("**/v1/resolve", (route) => {
      sent.push(route.request().postDataJSON().ids[0]);
      return route.continue();
    });
    await ready(page, "E-1");
    for (const words of PROSE) {
      await page.keyboard.type(words);
      await page.keyboard.press("Control+Enter");
      await page.locator(".keys .paused").waitFor();
      await page.keyboard.press("Escape");
      await page.locator(".case").focus();
    }

    // While the next case is on its way, the keys belong to neither.
    const { promise: arrives, resolve: letArrive } = Promise.withResolvers<void>();
    await page.route("**/page/docket", (route) => arrives.then(() => route.continue()));
    for (const key of ["ArrowRight", "k", "Control+Enter", "e", "Control+Enter"])
      await page.keyboard.press(key);
    letArrive();
    await ready(page, "E-2");
    expect(sent).toEqual([]);

    const { promise: answered, resolve: answer } = Promise.withResolvers<void>();
    await page.route("**/v1/resolve", (route) => answered.then(() => route.fallback()));
    await ruleBy(page, "k");
    await page.sees("Ruling on E-2", "#notice");
    await page.keyboard.press("e");
    answer();
    await ready(page, "E-3");
    await page.keyboard.type("a");
    await page.keyboard.press("Control+Enter");
    await page.locator(".keys .paused").waitFor();
    expect(sent).toEqual(["E-2"]);
    expect(await rulings(sandbox)).toEqual([undefined, "rejected tester page", undefined]);
  },
);

browserTest("a case that changes in place takes no ruling until it is read again", async () => {
  const sandbox = await clashes(["door"]);
  await sandbox.submit(say("door", "green"));
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await ready(page, "E-1");
  await page.keyboard.press("a");
  await sandbox.ok(["resolve", "E-2", "--accept", "--supersede", "D-1", "--by", "Grace"]);
  await page.sees("E-1 changed while you had it open", ".changed");
  await ready(page, "E-1");
  await page.keyboard.press("Control+Enter");
  expect(await page.texts(".ruling button")).toEqual(["rI have read it again"]);
  await ruleBy(page, "r");
  await page.sees("Drops D-2", ".choice");
  expect(await decisions(sandbox)).toEqual(["The door is green"]);
  await ruleBy(page, "a");
  await page.sees("Nothing waits for you", ".empty");
  expect(await decisions(sandbox)).toEqual(["The door is blue"]);
});

browserTest(
  "on a phone the next case starts at its top, and Undo brings back the last",
  async () => {
    const sandbox = await clashes(["door", "roof"]);
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link, { viewport: { width: 390, height: 600 } });
    await page.getByLabel("Ruling as").fill("Ada");
    const other = await page.context().newPage();
    await other.goto(server.url);
    await other.getByLabel("Ruling as").fill("Grace");
    await other.close();

    await page.getByRole("button", { name: "Amend" }).click();
    await page.keyboard.type(" or teal");
    await page.reload();
    await page.getByRole("button", { name: "Accept, superseding D-1" }).click();
    await ready(page, "E-2");
    expect(await page.evaluate(() => [scrollY, document.activeElement?.ariaLabel])).toEqual([
      0,
      expect.stringContaining("Case E-2"),
    ]);
    expect(await rulings(sandbox)).toEqual(["amended Ada page", undefined]);

    await page.getByRole("button", { name: "Undo" }).click();
    await ready(page, "E-1");
    expect(await page.locator("textarea").inputValue()).toBe("The door is blue or teal");
    expect(await page.locator(".changed").count()).toBe(0);
    expect(await decisions(sandbox)).toEqual(["The door is red", "The roof is red"]);
  },
);

browserTest("the queue follows the keyboard, past its first screenful too", async () => {
  const sandbox = await clashes(Array.from({ length: 52 }, (_, index) => `part${index}`));
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await ready(page, "E-1");
  await page.keyboard.press("ArrowLeft");
  await ready(page, "E-52");
  const row = await page.locator(".queue [aria-current]").boundingBox();
  expect(row?.y).toBeGreaterThan(0);
  expect(row?.y).toBeLessThan((page.viewportSize()?.height ?? 0) - 50);
});
