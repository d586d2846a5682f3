import { describe, expect, test } from "bun:test";
import { createLocalJudge } from "../../src/judge/local/judge.ts";

const judge = createLocalJudge();
const THRESHOLD = 0.6;

function weigh(entry, proposed) {
  const candidates = [{ id: "D-1", section: "decisions", text: entry }];
  const statement = { section: "decisions", text: proposed };
  const asked = { goal: "", operation: "append", statement, candidates, changedSince: [] };
  return judge.weigh(asked).conflicts["D-1"];
}

function holds(one, other, why) {
  expect(weigh(one, other).probability).toBeGreaterThan(THRESHOLD);
  expect(weigh(one, other).why).toContain(why);
  expect(weigh(other, one).probability).toBeGreaterThan(THRESHOLD);
}

function passes(_, one, other) {
  expect(weigh(one, other).probability).toBeLessThanOrEqual(THRESHOLD);
  expect(weigh(other, one).probability).toBeLessThanOrEqual(THRESHOLD);
}

describe("something given up by name", () => {
  const LIVE = "Tollgate signs each nightly installer and mails a receipt to the release owner";
  const USED = "We use Tollgate to sign each nightly installer and mail a receipt to its owner";

  test.each([
    "Tollgate is retired",
    "Tollgate has been removed, as nobody maintains it",
    "Tollgate is no longer used",
    "Tollgate was replaced by Keysmith last spring",
    "We no longer use Tollgate",
    "Stop using Tollgate",
    "Do not use Tollgate",
    "Replace Tollgate with Keysmith",
    "We will migrate from Tollgate to Keysmith",
    "Keysmith stamps the installer rather than Tollgate",
  ])("holds %s", (proposed) => {
    holds(LIVE, proposed, "Tollgate");
    holds(USED, proposed, "Tollgate");
  });

  test.each([
    ["a kept thing", LIVE, "Never remove Tollgate"],
    ["a denied ending", LIVE, "Tollgate is not deprecated"],
    ["another place", LIVE, "Remove Tollgate from the onboarding slides"],
    ["another job", LIVE, "Do not use Tollgate to rotate passwords"],
    ["another job's alternative", LIVE, "Draw diagrams with Inkwell instead of Tollgate"],
    ["a part of it", LIVE, "The Tollgate dashboard is deprecated"],
    ["something done by it", LIVE, "Tollgate removes stale locks"],
    ["something done to its input", "Orders live in MySQL", "MySQL is dropping idle connections"],
    ["a chore", "Unused imports show as warnings in the editor", "Remove unused imports"],
    ["a program's habit", "`out/tmp` holds half-built bundles", "The janitor removes `out/tmp`"],
    ["a condition", LIVE, "If Tollgate is removed, tell the auditors"],
    ["a question", LIVE, "Should we replace Tollgate with Keysmith?"],
    ["agreement", "Tollgate is retired", "Replace Tollgate with Keysmith"],
    ["the successor", "Keysmith imports keys made by Tollgate", "Replace Tollgate with Keysmith"],
  ])("lets %s pass", passes);
});

describe("another literal in the same words", () => {
  test.each([
    ["Crash dumps are written to `var/dumps`", "Crash dumps are written to `tmp/cores`"],
    ["Invoice templates live in billing/views/", "Invoice templates live in shared/mail/"],
    ["**Date parsing**: uses `chronik`", "**Date parsing**: uses `tempora`"],
    ["Each release gets the tag `rel-<date>`", "Each release gets the tag `rel-<number>`"],
  ])("holds %s | %s", (entry, proposed) => holds(entry, proposed, " against "));

  test("quotes both as they were written", () => {
    const { why } = weigh("Crash dumps go in `var/core-dumps`", "Crash dumps go in `tmp/*.core`");
    expect(why).toBe("tmp/*.core against var/core-dumps");
  });

  test.each([
    ["two commands", "Before a release, run `make docs`", "Before a release, run `make audit`"],
    ["two subjects", "Crash dumps go in `var/dumps`", "Heap dumps go in `var/heap`"],
    ["two purposes", "Use `key-sign` to sign builds", "Use `key-check` to verify builds"],
    ["two cases", "Crash dumps go in `var/a` for kiosks", "Crash dumps go in `var/b` for tills"],
    ["two bans", "Never write crash dumps to `/etc`", "Never write crash dumps to `/usr`"],
    ["an addition", "Crash dumps go in `var/dumps`", "Crash dumps also go in `tmp/cores`"],
    ["two described files", "`cart.ts` is generated", "`till.ts` is generated"],
  ])("lets %s pass", passes);
});

describe("words that only seem to clash", () => {
  test.each([
    ["a word in code", "Build the image with `--no-cache`", "The image build has a cache"],
    ["a part of a name", "Workers set `retry_delay`", "Workers never retry"],
    ["a time", "Tag builds after signing", "Do not sign builds"],
    [
      "two cases of one heading",
      "**Jobs that start from a fork of the repository**: cache the workspace",
      "**Jobs that start from a signed tag**: never cache the workspace",
    ],
    ["both opposites", "Report links are public. Draft links are private.", "Links are private"],
    [
      "a chance meeting of long notes",
      "The importer reads supplier spreadsheets and maps their columns. Rows are sorted.",
      "Audit exports stream from the replica to a signed archive. Rows are not sorted.",
    ],
  ])("lets %s pass", passes);

  test("still holds a clash under one heading", () => {
    holds("**Nightly jobs**: cache the workspace", "**Nightly jobs**: never cache it", "denied");
  });

  test("still holds long notes on one subject", () => {
    holds(
      "The importer reads supplier spreadsheets and maps their columns. Rows are sorted.",
      "The importer reads supplier spreadsheets and maps their columns. Rows are not sorted.",
      "denied",
    );
  });
});
