import { expect } from "bun:test";
import { useBrowser } from "../support/browser.ts";
import { amend, button, clash, decisions, rulings } from "../support/clashes.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser("Firefox");

browserTest("in Firefox a person signs in, follows, rules, undoes and amends", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.ok(["task", "add", "Paint the door"]);
  await sandbox.ok(["inbox", "send", "The paint has come", "--to", "all"]);
  await sandbox.ok(["handoff", "create", "--next", "Sand the frame", "--check", "true"]);
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await page.sees("Ship the video pipeline");
  expect(await page.evaluate(() => navigator.userAgent)).toContain("Firefox");
  expect(await page.evaluate(() => location.href)).not.toContain(server.token);

  await page.tab("Escalations");
  await page.sees("Nothing waits for you");
  await clash(sandbox, "door");
  await page.sees("The door is blue", "main");

  const views = {
    Document: "The door is red",
    Review: "review",
    Timeline: "The door is red",
    Tasks: "Paint the door",
    Handoffs: "Sand the frame",
    Messages: "The paint has come",
    Escalations: "The door is blue",
  };
  for (const [name, words] of Object.entries(views)) {
    await page.tab(name);
    await page.sees(words, `main[data-key="${name.toLowerCase()}"]`);
  }

  await button(page, /^Accept/).click();
  await button(page, "Undo").waitFor();
  expect(await decisions(sandbox)).toEqual(["The door is blue"]);
  await button(page, "Undo").click();
  await until(async () => (await rulings(sandbox))[0] === undefined, "the undo");
  expect(await decisions(sandbox)).toEqual(["The door is red"]);

  // Each of these letters is also a ruling's key.
  await amend(page, ", a dark baked shade");
  await page.keyboard.press("Control+Enter");
  await page.sees("is amended");
  expect(await decisions(sandbox)).toEqual(["The door is blue, a dark baked shade"]);
  expect(await rulings(sandbox)).toEqual(["amended tester page"]);
});
