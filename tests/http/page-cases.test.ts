/** What a case shows on the page. */
import { expect } from "bun:test";
import { useBrowser } from "../support/browser.ts";
import { Served } from "../support/server.ts";
import { Crew } from "../team/crew.ts";

const { visit, browserTest } = useBrowser();

browserTest("an edit conflict shows the live text and the merge that Accept stores", async () => {
  const crew = await Crew.start();
  const write = (as, text, base) => crew.run(as, "update", { target: "current_state", text, base });
  const { version } = await write("a", "Build: red\nDocs: none\nSite: down", 0);
  await write("b", "Build: green\nDocs: none\nSite: <b>up</b>", version);
  await write("c", "Build: amber\nDocs: none\nSite: down", version);
  await using server = await Served.start(crew.sandbox);
  await using page = await visit(server.link);
  await page.sees("Written before current_state");
  expect(await page.texts(".standing .words")).toEqual([
    "Build: green\nDocs: none\nSite: <b>up</b>",
  ]);
  const merged = "Build: amber\nDocs: none\nSite: <b>up</b>";
  expect(await page.texts(".result .changes .words")).toEqual([merged]);
  expect(await page.texts(".result .loses .words")).toEqual(["Build: green"]);
  await crew.run("ada", "resolve", { ids: ["E-1"], by: "Ada", accept: true });
  await page.sees("Went live");
  expect(await page.texts(".enacted .words")).toEqual([merged]);
});

browserTest("a closed case says what was kept, dropped, amended and rolled back", async () => {
  const crew = await Crew.start();
  const say = (value) =>
    crew.run(value, "add", {
      section: "decisions",
      text: `The door is ${value}`,
      key: "door",
      value,
    });
  const rule = (id, answer) => crew.run("ada", "resolve", { ids: [id], by: "Ada", ...answer });
  await say("red");
  await say("blue");
  const [{ version }] = await rule("E-1", { accept: true, coexist: true });
  await say("green");
  await using server = await Served.start(crew.sandbox);
  await using page = await visit(server.link);
  await page.sees("Accept, superseding only D-2");
  await rule("E-2", { amend: "The door is teal", supersede: ["D-2"], coexist: true });
  await crew.run("ada", "rollback", { to: String(version) });
  await page.sees("since rolled back");
  expect(await page.texts(".standing h3")).toEqual(["KeptD-1", "Dropped for D-3D-2"]);
  expect(await page.texts(".enacted .words")).toEqual(["The door is teal"]);
});

browserTest("a failed task's headline names no command, and links to the task", async () => {
  const crew = await Crew.start({ max_retries: 0 });
  const id = await crew.add("Replay 2030-01-02T03:04:05Z");
  await crew.run("a", "task claim", { id });
  await crew.run("a", "task fail", { id, reason: "No disk" });
  await using server = await Served.start(crew.sandbox);
  await using page = await visit(server.link, { timezoneId: "Asia/Tokyo" });
  await page.sees("has failed", ".case h2");
  expect((await page.texts(".case h2"))[0]).toMatch(
    /^T-1 "Replay Jan 2, 2030.*12:04.PM" has .*tasks\.$/,
  );
  expect(await page.locator('.case-head a[href="#/tasks/T-1"]').count()).toBe(1);
  expect(await page.locator("main").innerText()).not.toContain("handoff-steward task");
});
