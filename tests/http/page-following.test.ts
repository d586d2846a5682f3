import { expect, test } from "bun:test";
import { join } from "node:path";
import { FEATURES } from "../../src/catalog/features.ts";
import { appendVersion } from "../../src/gate/plan.ts";
import { history } from "../../src/history/commands/history.ts";
import { describeEvent } from "../../src/history/event-text.ts";
import { Store } from "../../src/store/store.ts";
import { createStyle } from "../../src/text/style.ts";
import { useBrowser } from "../support/browser.ts";
import { GitRemote } from "../support/git-remote.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

/** A version for each note, in one write. */
async function addNotes(sandbox: Sandbox, amount: number) {
  const store = new Store(sandbox.root, sandbox.environment, FEATURES);
  await store.write("seed", (tx) => {
    for (let n = 1; n <= amount; n++) {
      const put = [{ id: `R-${n + 1000}`, text: `Note ${n}`, author_ref: "seed" }];
      appendVersion(tx, { put, retire: [] }, {});
    }
  });
  await store.close();
}

test("every type of event reads as words", async () => {
  const sandbox = new Sandbox();
  const file = join(import.meta.dirname, "../fixtures/format-2/export.jsonl");
  await sandbox.ok(["restore", file]);
  await sandbox.ok(["use", "demo"]);
  const events = (await sandbox.run(["history"])).lines;
  expect(new Set(events.map(({ type }) => type))).toEqual(FEATURES.views.types);
  await using server = await Served.start(sandbox);
  const { moments } = (await server.post("/page/timeline", { limit: 1000 })).json;
  const told = [
    ...events.map(describeEvent),
    ...moments.map(({ title, words = "" }) => `${title} ${words}`),
  ];
  expect(told.filter((text) => !text || /[{}]|":|undefined|\[object/.test(text))).toEqual([]);
  expect(told).toContain("Settings changed judge: jev");
  expect(told.filter((text) => text.startsWith("Work passed on from "))).not.toEqual([]);
});

browserTest("the news is ranked before it is cut, and stays until it is dismissed", async () => {
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  await using page = await visit(`${server.link}/news`);
  await page.sees("Nothing new");
  await server.post("/v1/submit", { section: "blockers", content: "PRODUCTION IS DOWN" });
  await server.post("/v1/task/add", { title: "Encode" });
  await server.post("/v1/inbox/send", { to: "codex", text: "Which codec?" });
  await sandbox.ok(["handoff", "create", "--next", "Fix the header", "--check", "npm test"]);
  await addNotes(sandbox, 210);
  await page.sees("214 changes since your last visit");
  await page.reload();
  await page.sees("164 left out");
  const first = ["PRODUCTION IS DOWN", "Which codec?", "Fix the header", "Encode", "Note 210"];
  expect((await page.texts(".moment .clamp")).slice(0, 5)).toEqual(first);

  const other = await page.context().newPage();
  await other.goto(`${server.url}/#/timeline/0..211`);
  await other.getByText("214 changes since").waitFor();
  expect(await other.locator(".changes .words").first().textContent()).toBe(first[0]);
  await other.getByRole("button", { name: "11 more are left out" }).click();
  await other.locator(".change").nth(210).waitFor();

  await page.getByRole("button", { name: "Dismiss these 50" }).dblclick();
  await other.getByText("164 changes since").waitFor();
  await page.getByRole("button", { name: "114 left out" }).click();
  await page.locator(".moment").nth(163).waitFor();
  expect((await page.texts(".moment .clamp"))[0]).toBe("Note 164");
  await page.getByRole("button", { name: "Dismiss", exact: true }).click();
  await page.sees("Nothing new");
  await server.post("/v1/task/claim", { id: "T-1", as: "codex" });
  await page.sees("Task T-1 claimed");
  expect(await page.locator(".moment").count()).toBe(1);
});

browserTest("a change shows its reason, and is rolled back only as previewed", async () => {
  const sandbox = await Sandbox.withStore();
  await using server = await Served.start(sandbox);
  const add = (content: string, summary?: string) =>
    server.post("/v1/submit", { section: "notes", content, summary });
  await add(`Wrong ${"words ".repeat(99)}`, "Seen on staging");
  const [proposed] = (await server.get("/v1/history?id=P-1")).lines;
  expect(history.text(proposed, createStyle(false))).toEndWith("why: Seen on staging");

  await using page = await visit(`${server.link}/timeline`);
  await page.sees("Why: Seen on staging", ".timeline");
  await page.sees("Why: Seen on staging", ".changes");
  await page.getByRole("button", { name: "Roll back to version 0" }).click();
  await page.sees("Wrong words", ".entry.before");
  await add("Written meanwhile");
  await page.sees("The document has changed since");
  const late = await server.post("/v1/rollback", { to: 0, if_version: 1 });
  expect([late.status, late.json.error.code]).toEqual([409, "document_moved"]);
  expect((await server.get("/v1/status")).json.version).toBe(2);

  await page.getByRole("button", { name: "Preview again" }).click();
  await page.sees("Written meanwhile", ".entry.before");
  await page.getByLabel("Acting as").fill("Ada");
  await page.getByRole("button", { name: "Roll back", exact: true }).click();
  await page.sees("Version 3 equals version 0");
  const status = async () => (await server.get("/v1/status")).json;
  expect(await status()).toMatchObject({ updated_by: "Ada", counts: { notes: 0 } });
  await page.getByRole("button", { name: "Undo" }).click();
  await page.sees("Version 4 equals version 2");
  expect((await status()).counts.notes).toBe(2);
});

browserTest("signing in, a live write, a reload and Back all keep the place", async () => {
  const sandbox = await Sandbox.withStore();
  await addNotes(sandbox, 130);
  await using server = await Served.start(sandbox);
  const viewport = { width: 390, height: 700 };
  await using page = await visit(`${server.url}/#/timeline`, { viewport });
  await page.sees("Open the link that the server printed");
  await page.goto("about:blank");
  await page.goto(server.link);
  await page.getByLabel("from version").fill("7");
  await page.getByLabel("to version").fill("9");
  await server.post("/v1/submit", { section: "decisions", content: "Live write" });
  await page.sees("Version 131");
  await page.getByRole("button", { name: "Compare" }).click();
  await page.sees("Version 7 to 9");

  await page.getByRole("button", { name: "Show earlier" }).click();
  const row = page.locator(".moment").nth(100);
  await row.scrollIntoViewIfNeeded();
  const place = await page.evaluate(
    () => new Promise((resolve) => requestAnimationFrame(() => resolve(scrollY))),
  );
  expect(place).toBeGreaterThan(3000);
  const isBack = () => page.waitForFunction((wanted) => scrollY === wanted, place);
  await page.reload();
  await isBack();
  await row.click();
  await page.sees("Version 31");
  await page.tab("Tasks");
  await page.sees("No tasks yet");
  await page.goBack();
  await page.goBack();
  await isBack();
  await page.goto(server.link);
  await page.waitForURL(`${server.url}/#/timeline/7..9?shown=120`);

  await sandbox.ok(["config", "set", "max_retries", "0"]);
  await server.post("/v1/task/add", { title: "Encode" });
  await server.post("/v1/task/claim", { id: "T-1" });
  await server.post("/v1/task/fail", { id: "T-1", reason: "No codec" });
  await page.sees("has failed 1 time", ".timeline");
  const headlines = await page.texts("header, h2, .clamp");
  expect(headlines.filter((text) => text.includes("handoff-steward"))).toEqual([]);

  await page.goto(`${server.url}/#/timeline/99999`);
  await page.sees("There is no version 99999.");
  await page.clock.setFixedTime(Date.now() + 119 * 60_000);
  await page.tab("Timeline");
  await page.sees("changed 2 hr ago", "header");
});

browserTest("a shared store says where it is, that it may be behind, and what waits", async () => {
  const remote = await GitRemote.create();
  const sandbox = remote.clone();
  await sandbox.init();
  await sandbox.ok(["share", "--git"]);
  await remote.set("down");
  await sandbox.run(["add", "notes", "Kept for *later*"]);
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await page.sees("shared through git, origin/handoff-steward/demo", "header");
  await page.sees("this page may be behind. 1 write is kept here, unsent.");
  await page.getByRole("link", { name: "Details" }).click();
  await page.sees("Kept for *later*");
  expect(await page.texts("main .badge")).toEqual(["goes at the next contact"]);
});
