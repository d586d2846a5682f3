import { expect } from "bun:test";
import { useBrowser } from "../support/browser.ts";
import { amend, button, decisions, rulings } from "../support/clashes.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

browserTest("a judge goes down and comes back while a case is open", async () => {
  using jev = new JevStandIn();
  const sandbox = await Sandbox.withStore(jev.env);
  await sandbox.ok(["config", "set", "unjudged", "hold"]);
  await sandbox.ok(["add", "decisions", "Encode on the server"]);
  await sandbox.ok(["add", "decisions", "Short clips are free"]);
  jev.conflict = (proposed, question) =>
    proposed.includes("browser") && question.includes("on the server") ? 0.9 : 0.02;
  await sandbox.run(["add", "decisions", "Encode in the browser"]);
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await page.tab("Escalations");
  await page.sees("Encode in the browser", "article");

  // A person can rule without the judge, and is told that it had no say.
  await amend(page, " for short clips");
  jev.fault = "unavailable";
  await page.keyboard.press("Control+Enter");
  await page.sees("The judge gave no answer", "#notice");
  expect(await decisions(sandbox)).toEqual([
    "Short clips are free",
    "Encode in the browser for short clips",
  ]);

  // What only the outage held settles by itself, and takes no half-typed words with it.
  await sandbox.run(["add", "decisions", "Keep the originals"]);
  await page.goto(`${server.url}/#/escalations/E-2`);
  await page.sees("Keep the originals", "article");
  await amend(page, " for a");
  jev.fault = undefined;
  await sandbox.run(["recheck"]);
  await page.sees("these words of yours were not sent");
  await page.keyboard.type(" week, as a backup");
  expect(await button(page, /^Accept/).count()).toBe(0);
  expect(await page.locator("textarea").inputValue()).toBe(
    "Keep the originals for a week, as a backup",
  );
  expect(await decisions(sandbox)).toEqual([
    "Short clips are free",
    "Encode in the browser for short clips",
    "Keep the originals",
  ]);
  expect((await rulings(sandbox))[0]).toBe("amended tester page");
});
