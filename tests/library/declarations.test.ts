/** A program written against a release's declarations still type-checks against today's. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { globSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TypeReader } from "../../scripts/types/shapes.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { breaksBetween } from "./breaks.ts";

const FIXTURES = join(REPOSITORY, "tests", "fixtures", "library");
const RELEASES = globSync("*.d.ts", { cwd: FIXTURES });
/** Inside the repository, from where the declarations find their dependencies. */
const BUILT = join(REPOSITORY, "dist", `lib-${process.pid}`);
const ENTRY = join(BUILT, "index.d.ts");

beforeAll(() => {
  const env = { HOME: new Sandbox().home, OUTDIR: BUILT };
  execFileSync(process.execPath, ["scripts/build-library.ts"], { cwd: REPOSITORY, env });
}, 120_000);
afterAll(() => rmSync(BUILT, { recursive: true, force: true }));

/** Each file has a program of its own, so that it sees only what it imports. */
async function exportsOf(file: string) {
  await using reader = await TypeReader.open([file], { types: [] });
  return await reader.exportsOf(file);
}

test.each(RELEASES)("all that %s declares is still there, with a fitting type", async (release) => {
  const released = await exportsOf(join(FIXTURES, release));
  expect(released.types.get("Steward").fields.length).toBeGreaterThan(50);
  expect(breaksBetween(released, await exportsOf(ENTRY))).toEqual([]);
});

test("a user's program compiles, and so do the declarations that it loads", async () => {
  const file = join(FIXTURES, "program.ts");
  const options = { skipLibCheck: false, paths: { "handoff-steward": [ENTRY] } };
  await using reader = await TypeReader.open([file], options);
  const loaded = await reader.program.getSourceFileNames();
  expect(loaded).toContain(ENTRY);
  const ours = loaded.filter((name) => !name.includes("/node_modules/"));
  expect(ours.filter((name) => !name.startsWith(BUILT))).toEqual([file]);
  const errors = await reader.program.getSemanticDiagnostics(ours);
  expect(errors.map(({ fileName, text }) => `${fileName}: ${text}`)).toEqual([]);
});
