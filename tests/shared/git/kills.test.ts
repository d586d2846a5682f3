/** A process is killed before and after each of its calls of git. */
import { expect, test } from "bun:test";
import { GitRemote } from "../../support/git-remote.ts";
import { expectAgreement, filesHolding, gitTeam, notesOf } from "../team.ts";
import { linesOf } from "../writers.ts";
import { atEachStep, WatchedGit } from "./watched-git.ts";

test("a killed write lands once or not at all, and blocks nobody", async () => {
  const { remote, machines } = await gitTeam(2);
  const [laptop, runner] = machines;
  const git = new WatchedGit(laptop);
  const expected: string[] = [];
  const fates = new Set<boolean>();
  const attempt = async (kill) => {
    // So that the write has something to fetch, too.
    expected.push(`Ahead of ${kill}`);
    await runner.ok(["add", "current_state", `Ahead of ${kill}`]);
    const { outcome } = await git.run(["add", "current_state", `Killed ${kill}`], kill);
    const landed = remote.events().some((line) => line.includes(`Killed ${kill}`));
    if (landed) expected.push(`Killed ${kill}`);
    if (outcome.code !== null) {
      expect([outcome.code, landed]).toEqual([0, true]);
      return false;
    }
    fates.add(landed);
    expected.push(`Behind ${kill}`);
    await laptop.ok(["add", "current_state", `Behind ${kill}`]);
    return true;
  };
  await atEachStep(attempt);
  // A write that stands back fetches once more, so counting calls may step over this moment.
  expect(await attempt("after push")).toBe(true);
  expect(fates).toEqual(new Set([true, false]));
  expect(await linesOf(runner)).toEqual(expected);
  expect((await expectAgreement(machines)).events).toBe(remote.events().length);
});

test("a killed share is finished by running it again, and no write goes astray meanwhile", async () => {
  const remote = await GitRemote.create();
  const [laptop, runner] = [remote.clone(), remote.clone()];
  const git = new WatchedGit(laptop);
  const kills = await atEachStep(async (kill) => {
    const goal = kill.replace(" ", "-");
    await laptop.ok(["init", "--goal-id", goal, "--goal", "Ship it"]);
    const { outcome } = await git.run(["share", "--git"], kill);
    const between = await laptop.run(["add", "notes", "Between"]);
    if (between.code !== 0) expect(between.error.hint).toContain("handoff-steward share");
    await laptop.ok(["share", "--git"]);
    await runner.ok(["join", goal, "--git"]);
    if (between.code === 0) expect(await notesOf(runner)).toEqual(["Between"]);
    return outcome.code === null;
  });
  expect(kills).toBeGreaterThan(3);
});

test("a killed join is finished by running it again", async () => {
  const { remote, machines } = await gitTeam(1);
  await machines[0].ok(["add", "notes", "Shared"]);
  const kills = await atEachStep(async (kill) => {
    const runner = remote.clone();
    const { outcome } = await new WatchedGit(runner).run(["join", "demo", "--git"], kill);
    await runner.ok(["join", "demo", "--git"]);
    expect(await notesOf(runner)).toEqual(["Shared"]);
    return outcome.code === null;
  });
  expect(kills).toBeGreaterThan(3);
});

test("a killed redaction, run again, leaves the text in no commit and on no machine", async () => {
  const { remote, machines } = await gitTeam(2);
  const [laptop, runner] = machines;
  const git = new WatchedGit(laptop);
  let door = 0;
  const kills = await atEachStep(async (kill) => {
    const secret = `swordfish${++door}x`;
    const { entry } = await runner.ok(["add", "notes", `Door ${door} opens to ${secret}`]);
    const { outcome } = await git.run(["redact", entry], kill);
    await laptop.ok(["redact", entry]);
    expect(remote.git(["log", "--all", "--format=%H", `-S${secret}`])).toBe("");
    return outcome.code === null;
  });
  expect(kills).toBeGreaterThan(3);
  await expectAgreement(machines);
  for (const one of machines) expect(filesHolding(one.folder, "swordfish")).toEqual([]);
});
