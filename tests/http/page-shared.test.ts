import { describe, expect, setSystemTime, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attend } from "../../src/http/attend.ts";
import { gitTeam, team, withPostgres } from "../shared/team.ts";
import { useBrowser } from "../support/browser.ts";
import { amend, button, clash, decisions, rulings, say } from "../support/clashes.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

/** Keeps the page from hearing of changes, as a slow line would, until the result is called. */
async function freeze(page) {
  const thaw = Promise.withResolvers<void>();
  await page.route("**/page/*", async (route) => {
    if (route.request().method() === "POST") await thaw.promise;
    await route.continue();
  });
  return thaw.resolve;
}

/** Presses a button, and returns the server's answer to the ruling. */
async function rule(page, name: RegExp) {
  const [response] = await Promise.all([
    page.waitForResponse("**/v1/resolve"),
    button(page, name).click(),
  ]);
  return response.json();
}

async function openCase(page, server: Served, id: string, words: string) {
  await page.goto(`${server.url}/#/escalations/${id}`);
  await page.sees(words, "article");
}

async function playThrough([here, there], away: () => unknown, back: () => unknown) {
  await using server = await Served.start(here);
  await using page = await visit(server.link);
  await page.tab("Escalations");
  await page.sees("Nothing waits for you");
  await clash(there, "door", "roof", "wall", "gate");
  await page.sees("The gate is blue");

  await openCase(page, server, "E-1", "The door is blue");
  expect((await rule(page, /^Accept/)).outcome).toBe("accepted");
  expect(await decisions(there)).toContain("The door is blue");

  // The other machine rules first.
  await button(page, "Undo").waitFor();
  await openCase(page, server, "E-2", "The roof is blue");
  let thaw = await freeze(page);
  await there.ok(["resolve", "E-2", "--reject", "--by", "Grace"]);
  expect((await rule(page, /^Accept/)).error.code).toBe("already_resolved");
  thaw();
  await page.sees("Grace", "article");

  // The other machine changes what the case is about.
  await openCase(page, server, "E-3", "The wall is blue");
  thaw = await freeze(page);
  const { key, value, text } = say("wall", "green").content;
  await there.ok(["update", "D-3", text, "--key", key, "--value", value, "--by", "Grace"]);
  expect((await rule(page, /^Accept/)).error.code).toBe("case_changed");
  thaw();
  await page.sees("The wall is green", "article");

  await openCase(page, server, "E-4", "The gate is blue");
  await amend(page, ", like the door");
  await away();
  await page.sees("may be behind");
  expect(await page.getByText("Live", { exact: true }).count()).toBe(0);
  await page.keyboard.press("Control+Enter");
  await page.sees("was not completed", "#notice");
  expect(await page.locator("textarea").inputValue()).toBe("The gate is blue, like the door");
  const unsent = join(here.root, "unsent");
  expect(existsSync(unsent) ? readdirSync(unsent) : []).toEqual([]);

  await back();
  await here.ok(["sync"]);
  await page.getByText("Live", { exact: true }).waitFor();
  const settled = ["accepted machine-0 page", "rejected Grace script", undefined];
  // Grace's own change to D-3 is logged as a fifth ruling.
  const graces = "accepted Grace script";
  expect(await rulings(there)).toEqual([...settled, undefined, graces]);

  await page.locator("textarea").press("Control+Enter");
  await page.sees("is amended");
  expect(await rulings(there)).toEqual([...settled, "amended machine-0 page", graces]);
  expect(await decisions(there)).toContain("The gate is blue, like the door");
}

const STORY = "cases come, rulings go, and none is made from a stale screen or after an outage";

describe("the page on git", () => {
  browserTest(STORY, async () => {
    const { remote, machines } = await gitTeam(2);
    await playThrough(
      machines,
      () => remote.set("down"),
      () => remote.set("up"),
    );
  });

  browserTest("a page on screen does not wait for fetch_seconds", async () => {
    const [here, there] = (await gitTeam(2)).machines;
    await here.ok(["config", "set", "fetch_seconds", "3600"]);
    await clash(there, "door");
    await using server = await Served.start(here);
    expect((await server.get("/page/overview")).json.counts.escalations).toBe(0);
    await using page = await visit(server.link);
    await page.sees("The door is blue");
  });

  test("it asks again every ten seconds, however many tabs there are", () => {
    const asked: number[] = [];
    const start = Date.now();
    const store = { home: "git", catchUp: () => asked.push((Date.now() - start) / 1000) };
    for (const second of [0, 0, 9, 10, 10, 19, 20]) {
      setSystemTime(start + second * 1000);
      attend(store);
    }
    setSystemTime();
    expect(asked).toEqual([0, 10, 20]);
  });
});

withPostgres("the page on PostgreSQL", (server) => {
  browserTest(STORY, async () => {
    const postgres = server();
    const { machines } = await team(postgres, 2);
    await playThrough(
      machines,
      () => postgres.stop(),
      () => postgres.start(),
    );
  });
});
