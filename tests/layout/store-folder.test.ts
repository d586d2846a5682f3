/** A store's folder may be a stranger's, so store/folder.ts is the one way into it. */
import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../support/sandbox.ts";

const SOURCES = readdirSync(join(REPOSITORY, "src"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => [name, readFileSync(join(REPOSITORY, "src", name), "utf8")]);

const RAW = /"node:fs"|\b(readIfFile|replaceFile)\b/;
const IN_STORE = /\bFILES\.|\bHOLDS_FILE\b|\bHANDOFFS_FOLDER\b|\(\s*(\w+\.)?store\.root,\s*["`]/;

const EXCEPTIONS = {
  "doctor/probes.ts": "It edits a throwaway store of its own",
  "evidence/files.ts": "It knows the databases' names in order not to open them",
  "handoff/destination.ts": "It also saves packages outside the store",
  "hooks/screen.ts": "It only asks whether names exist",
  "hooks/targets.ts": "It only asks whether names exist",
  "import/sources.ts": "It lists the folders that the user names",
  "store/locate.ts": "It looks for .git",
};

test("no file that knows a store's names has its own access to the disk", () => {
  const both = SOURCES.filter(([, text]) => RAW.test(text) && IN_STORE.test(text));
  expect(both.map(([name]) => name).filter((name) => !(name in EXCEPTIONS))).toEqual([]);
});

test("every database on disk is opened by a path that was checked", () => {
  // A database in memory has no path, and nor has a temporary one.
  const opened = SOURCES.filter(([, text]) => /new Sql\((?!":memory:"|""\))/.test(text));
  expect(opened.length).toBeGreaterThan(0);
  expect(
    opened.filter(([, text]) => !text.includes("databasePath(")).map(([name]) => name),
  ).toEqual([]);
});
