import { expect } from "bun:test";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { useBrowser } from "../support/browser.ts";
import { amend, clash, decisions } from "../support/clashes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

/** A store, its server, and Ada's browser. `agent` writes through the API. */
async function open() {
  const sandbox = await Sandbox.withStore();
  const server = await Served.start(sandbox);
  const page = await visit(server.link);
  await page.sees("Nothing waits for you");
  await page.evaluate(() => sessionStorage.setItem("person", "Ada"));
  return {
    sandbox,
    server,
    page,
    agent: async (command: string, input: object, as = "codex") =>
      (await server.post(`/v1/${command}`, { ...input, as })).json,
    show: (id: string) => sandbox.ok(["show", id]),
    go: (view: string) => page.goto(`${server.url}/#/${view}`),
    press: (name: string, within = "body") =>
      page.locator(within).locator("a, button").getByText(name, { exact: true }).first().click(),
    field: (name: string) => page.getByLabel(name, { exact: true }),
    async [Symbol.asyncDispose]() {
      await page[Symbol.asyncDispose]();
      await server.stop();
    },
  };
}

browserTest("a person adds, corrects, replaces, removes, finishes and undoes", async () => {
  await using world = await open();
  const { page, server, agent, show, go, press, field } = world;
  await agent("add", { section: "next_actions", text: "Write the encoder" });
  await go("document/decisions");
  await press("Add");
  await field("Text").fill("Uploads time out after 30 s");
  await field("Basis").fill("The proxy's limit");
  await press("Save");
  await page.sees("Added D-1", "#notice");
  expect(await show("D-1")).toMatchObject({ author_ref: "Ada", ruled_by: "Ada" });

  await press("Correct");
  await field("Text").fill("Uploads time out after 60 s");
  await field("Reason for the change").fill("Large files failed");
  await press("Save");
  await page.sees("Replaced D-1 with D-2", "#notice");
  await page.sees("Large files failed", ".lineage .current");
  expect((await show("D-2")).basis).toBe("The proxy's limit");

  await press("Replace");
  await field("Text").fill("Uploads are resumable");
  await press("Save");
  await page.sees("Lineage of D-3");
  expect((await show("D-3")).basis).toBeUndefined();

  await press("Remove");
  await page.sees("Removed D-3", "#notice");
  await press("Undo", "#notice");
  await page.sees("put back by Ada");
  expect((await show("D-3")).status).toBe("active");
  expect((await server.get("/page/overview")).json.counts.escalations).toBe(0);

  await go("document");
  await press("Mark done");
  await page.sees("Write the encoder", '[data-key="completed"]');
  await press("Write it");
  await field("Text").fill("The encoder works");
  await press("Save");
  await page.sees("The encoder works", ".lineage");
  await go("document/goal?do=correct");
  await page.sees("Edit the goal");
  await field("Text").fill("Ship the audio pipeline");
  await press("Save");
  await page.sees("Ship the audio pipeline", ".lineage");
});

browserTest("a form outlives a write and a reload, and overwrites nothing unseen", async () => {
  await using world = await open();
  const { page, agent, show, go, press, field } = world;
  await agent("add", { section: "notes", text: "Staging is slow" });
  await go("document/R-1?do=correct");
  await field("Text").fill("Staging is fast");
  await agent("update", { target: "R-1", text: "Staging is down" });
  await page.sees("R-1 has changed since you began");
  await page.reload();
  await press("Save");
  await page.sees("Held as E-1", ".entry-form");
  expect(await field("Text").inputValue()).toBe("Staging is fast");
  expect((await show("R-1")).text).toBe("Staging is down");
  expect(await page.getByRole("link", { name: "Open E-1" }).getAttribute("href")).toBe(
    "#/escalations/E-1",
  );
  await page.sees("Staging is fast", ".challenge");

  await go("document/notes?do=add");
  await page.sees("Add to Notes");
  await field("Text").fill("w".repeat(32_001));
  await press("Save");
  await page.sees("Not saved.", ".entry-form");
  expect(await field("Text").inputValue()).toHaveLength(32_001);
});

browserTest("a finding is mended or dismissed, and a replacement on trust undone", async () => {
  await using world = await open();
  const { sandbox, page, agent, show, go, press } = world;
  const path = (name: string) => join(sandbox.project, `${name}.ts`);
  for (const name of ["gone", "changed", "ignored"]) {
    writeFileSync(path(name), "one");
    await agent("add", { section: "evidence_log", text: name, evidence: [`${name}.ts`] });
  }
  for (const name of ["gone", "ignored"]) rmSync(path(name));
  writeFileSync(path("changed"), "another");
  await sandbox.ok(["config", "set", "replacements", "trust"]);
  await agent("add", { section: "decisions", text: "The queue runs on Kafka" });
  const rival = { section: "decisions", text: "The queue runs on NATS", replaces: ["D-1"] };
  await agent("add", rival, "gemini");

  await go("review");
  await press("Drop the citation", '[data-key="missing_evidence F-1"]');
  await page.sees("Updated F-1", "#notice");
  expect((await show("F-1")).evidence).toBeUndefined();
  await press("It still holds");
  await page.sees("Already there as F-2", "#notice");
  await press("Dismiss", '[data-key="missing_evidence F-3"]');
  await page.sees("Nothing is stale");
  expect((await show("F-3")).evidence).toEqual(["ignored.ts"]);

  await press("Undo, and put D-1 back");
  await page.sees("Undone", "#notice");
  expect(await page.locator(".finding").count()).toBe(0);
  expect([(await show("D-1")).status, (await show("D-2")).status]).toEqual(["active", "removed"]);
  expect((await agent("add", rival, "gemini")).action).toBe("escalate");
});

browserTest("Free ends the silent claim that was shown, and no later one", async () => {
  await using world = await open();
  const { sandbox, server, page, agent, go, press } = world;
  const env = { ...sandbox.environment, now: () => new Date(Date.now() - 70 * 60_000) };
  const dead = new Steward({ author: "dead", env });
  for (const title of ["Encode", "Upload"])
    await dead.taskClaim({ id: (await dead.taskAdd({ title })).id });
  await dead.close();
  await go("review");
  await press("Free T-1");
  await page.sees("T-1 is free again", "#notice");

  await page.route(`${server.url}/v1/task/release`, async (route) => {
    await agent("task/release", { id: "T-2" }, "dead");
    await agent("task/claim", { id: "T-2" });
    await route.continue();
  });
  await press("Free T-2");
  await page.sees("T-2 has changed meanwhile", "#notice");
  expect((await sandbox.ok(["task", "show", "T-2"])).holder).toBe("codex");
});

browserTest("an amendment that clashes with another decision is told so", async () => {
  await using world = await open();
  const { sandbox, page, agent, go } = world;
  await agent("add", { section: "decisions", text: "The API listens on port 8080" });
  await clash(sandbox, "logo");
  await go("escalations/E-1");
  await amend(page, " and the API listens on port 9090");
  await page.keyboard.press("Control+Enter");
  await page.sees("Not applied: your words", "#notice");
  expect((await page.texts("#notice")).join()).toMatch(/D-1.* now holds them\.$/);
  expect(await decisions(sandbox)).toEqual(["The API listens on port 8080", "The logo is red"]);
});

browserTest("a lineage gives each step its own author, reason and basis", async () => {
  await using world = await open();
  const { server, page, agent, go, press } = world;
  await agent("add", { section: "decisions", text: "Cache in Redis", basis: "We run it already" });
  await agent("update", { target: "D-1", text: "Cache in memory", summary: "One host only" });
  await agent("update", { target: "D-2", evidence: ["https://example.com"] }, "gemini");
  await agent("rollback", { to: 2 }, "Bo");
  await go("document/D-2");
  await page.sees("put back by Bo");
  const steps = await page.texts(".lineage li");
  expect(steps[1]).toMatch(/evidence changed by gemini.*words by codex/);
  expect(steps.map((step) => step.includes("One host only"))).toEqual([false, false, true, false]);
  expect(steps.map((step) => step.includes("We run it"))).toEqual([false, false, false, true]);
  const late = await server.post("/page/undo", { id: "D-2", version: 3, by: "Ada" });
  expect(late.json.error.code).toBe("changed_since");

  await agent("add", { section: "notes", text: "Lunch is at noon" });
  await agent("remove", { ids: ["R-1"], summary: "Off topic" });
  await go("document/R-1");
  await page.sees("Removed because: Off topic");
  expect(await page.texts(".card-title .note")).toEqual(["removed"]);
  await press("Put it back");
  await page.sees("put back by Ada");
});

browserTest("the search finds what the command finds, and lives in the address", async () => {
  await using world = await open();
  const { sandbox, page, agent, go, press, field } = world;
  await agent("add", { section: "decisions", text: "Uploads go to disk" });
  await agent("update", { target: "D-1", text: "Uploads go to a bucket" });
  await agent("task/add", { title: "Test uploads" });
  await sandbox.submit(
    Array.from({ length: 55 }, (_, n) => ({ section: "notes", content: `Uploads remark k${n}` })),
  );
  const shown = () => page.texts('[data-key="found"] .entry > .id');
  await go("document");
  await field("Search").fill("uploads");
  await page.sees("the first 50");
  await press("Show more");
  await page.sees("58, best first");
  const { results } = await sandbox.ok(["search", "uploads", "--all", "--limit", "100"]);
  expect(await shown()).toEqual(results.map(({ id }) => id));

  await page.getByRole("link", { name: "Decisions" }).click();
  await page.sees("Found in Decisions");
  await page.reload();
  await page.sees("Found in Decisions");
  expect([await field("Search").inputValue(), await shown()]).toEqual(["uploads", ["D-2", "D-1"]]);
  await page.goBack();
  await page.sees("58, best first");

  await field("Search").fill("T-1");
  await page.sees("1, best first");
  expect(await shown()).toEqual(["T-1"]);
  await field("Search").fill("w".repeat(40_000));
  await page.sees("at most 500 characters");
  await page.sees("Nothing found");
  expect(await field("Search").count()).toBe(1);
});
