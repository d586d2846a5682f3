import { expect, test } from "bun:test";
import { readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { withScratch } from "../../src/store/scratch.ts";
import { Sql } from "../../src/store/sql.ts";
import { query } from "../support/logs.ts";
import { Sandbox } from "../support/sandbox.ts";

function namelessFiles() {
  return readdirSync("/proc/self/fd").flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/self/fd/${descriptor}`).match(/.* \(deleted\)$/) ?? [];
    } catch {
      return [];
    }
  });
}

test("a temporary database that outgrows its cache is in a file with no name", () => {
  const before = namelessFiles();
  const opened = () => namelessFiles().filter((file) => !before.includes(file));
  const sql = new Sql("");
  sql.exec("PRAGMA journal_mode = MEMORY; PRAGMA cache_size = 10; CREATE TABLE texts (text)");
  expect(opened()).toEqual([]);
  sql.exec("INSERT INTO texts VALUES (zeroblob(1000000))");
  expect(opened()).toHaveLength(1);
  sql.close();
  expect(opened()).toEqual([]);
});

test("work is done in memory only if SQLite cannot make its file", () => {
  const missing = join(new Sandbox().folder, "missing", "scratch.db");
  const place = (path) => withScratch((scratch) => new Sql(scratch === "FILE" ? path : ":memory:"));
  expect(place("").path).toBe("");
  expect(place(missing).path).toBe(":memory:");
  const wrong = (scratch) => scratch === "FILE" && new Sql("").exec("SELECT * FROM nothing_here");
  expect(() => withScratch(wrong)).toThrow("no such table");
});

test("verify finds one altered row at either end of a long view", async () => {
  const box = new Sandbox();
  const steward = new Steward({ env: box.environment });
  await steward.init({ goal_id: "demo", goal: "Hold together" });
  for (let number = 0; number < 20; number++)
    await steward.add({ section: "notes", text: `Note ${number} ${"at length ".repeat(300)}` });
  for (const [view, change] of [
    ["revisions", "UPDATE revisions SET live = 0 WHERE version = 1"],
    ["revisions", "UPDATE revisions SET live = 0 WHERE version = 20"],
    ["postings", "DELETE FROM postings WHERE id = 'R-10'"],
    ["terms", "INSERT INTO terms VALUES ('zzz', 1)"],
  ]) {
    query(box, change);
    expect((await steward.verify()).problems).toEqual([
      { part: "views", problem: `These views differ from the log: ${view}.` },
    ]);
    expect(await steward.verify({ repair: true })).toMatchObject({ ok: true });
  }
  await steward.close();
});
