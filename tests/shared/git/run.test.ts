import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runGit } from "../../../src/store/replica/git/run.ts";

const cwd = mkdtempSync(join(tmpdir(), "steward-run-"));
afterAll(() => rmSync(cwd, { recursive: true }));
writeFileSync(join(cwd, "git"), '#!/bin/sh\nPATH=/usr/bin:/bin\neval "$1"\n', { mode: 0o755 });

/** More than a pipe holds. */
const LARGE = Array.from({ length: 8 }, (_, number) => `${number}é`.repeat(150_000));

function run(script: string, input?: Iterable<string>, PATH = cwd, silenceMs = 60_000) {
  const env = { cwd, variables: { HOME: cwd, PATH }, now: () => new Date() };
  return runGit(env, [script], { cwd, mayAsk: "nobody", silenceMs, deadline: Infinity, input });
}

test("a large input reaches git whole and in order, and so does its answer", async () => {
  const { ok, output, said } = await run("cat; echo fertig ✓ >&2", LARGE);
  expect([ok, said, `${output}` === LARGE.join("")]).toEqual([true, "fertig ✓\n", true]);
});

test("a git that fails without reading its input is heard", async () => {
  const outcome = await run("echo no >&2; exit 1", LARGE);
  expect(outcome).toMatchObject({ ok: false, timedOut: false, said: "no\n" });
});

test("a git that a signal ends has failed", async () => {
  expect(await run("kill -9 $$")).toMatchObject({ ok: false, timedOut: false });
});

test("a silent git is given up, even in the middle of its input", async () => {
  expect(await run("sleep 600", LARGE, cwd, 50)).toMatchObject({ ok: false, timedOut: true });
});

test("a helper that holds the pipes open is not waited for", async () => {
  const { ok, output } = await run("sleep 600 & echo $!");
  expect([ok, process.kill(Number.parseInt(`${output}`, 10))]).toEqual([true, true]);
});

test("a fault in making the input is passed on", async () => {
  function* input() {
    yield "one";
    throw new Error("damaged row");
  }
  await expect(run("cat", input())).rejects.toThrow("damaged row");
});

test("a missing git is named", async () => {
  await expect(run("", [], join(cwd, "empty"))).rejects.toThrow("git cannot be started");
});
