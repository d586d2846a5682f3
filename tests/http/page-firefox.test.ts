import { expect, test } from "bun:test";
import { clash, decisions, rulings } from "../support/clashes.ts";
import { FIREFOX, openFirefox } from "../support/firefox.ts";
import { Sandbox, until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";
import { lacks } from "../support/tools.ts";

const firefoxTest = test.skipIf(lacks("Firefox", FIREFOX));

firefoxTest("in Firefox a person signs in, follows, rules, undoes and amends", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.ok(["add", "notes", "Two coats are needed", "--evidence", "docs/paint.md"]);
  await sandbox.ok(["task", "add", "Paint the door"]);
  await sandbox.ok(["inbox", "send", "The paint has come", "--to", "all"]);
  await sandbox.ok(["handoff", "create", "--next", "Sand the frame", "--check", "true"]);
  await using server = await Served.start(sandbox);
  await using page = await openFirefox(server.link);
  await page.sees("Ship the video pipeline");
  expect(await page.address()).not.toContain(server.token);

  await page.click("header nav a", "Escalations");
  await page.sees("Nothing waits for you");
  await clash(sandbox, "door");
  await page.sees("The door is blue", "main");

  await page.click("header a", "since your last visit");
  await page.sees("Since your last visit", "main");
  await page.goTo(`${server.url}/#/sharing`);
  await page.sees("Not shared", "main");
  await page.goTo(`${server.url}/#/document/D-1`);
  await page.sees("The door is red", "main");

  const views = {
    Document: "The door is red",
    Review: "paint.md",
    Timeline: "The door is red",
    Tasks: "Paint the door",
    Handoffs: "Sand the frame",
    Messages: "The paint has come",
    Escalations: "The door is blue",
  };
  for (const [name, words] of Object.entries(views)) {
    await page.click("header nav a", name);
    await page.sees(words, `main[data-key="${name.toLowerCase()}"]`);
  }

  await page.click("button:enabled", "Accept");
  await page.sees("Undo", "button");
  expect(await decisions(sandbox)).toEqual(["The door is blue"]);
  await page.click("button:enabled", "Undo");
  await until(async () => (await rulings(sandbox))[0] === undefined, "the undo");
  expect(await decisions(sandbox)).toEqual(["The door is red"]);

  // Each of these letters is also a ruling's key.
  await page.click("button:enabled", "Amend");
  await page.type(", a dark baked shade");
  await page.chord("Control", "Enter");
  await page.sees("is amended");
  expect(await decisions(sandbox)).toEqual(["The door is blue, a dark baked shade"]);
  expect(await rulings(sandbox)).toEqual(["amended tester page"]);
});
