/** Remotes that say no, or nothing. */
import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BRANCH, GIT_PASSWORD, GitRemote } from "../support/git-remote.ts";
import { errorOf, hook, note, script } from "./git/by-hand.ts";
import { gitTeam, notesOf } from "./team.ts";

test("over HTTP, no login, a wrong one and a 403 each name their mend and keep the write", async () => {
  const { remote, machines } = await gitTeam(1, { over: "http" });
  const [one] = machines;
  remote.signOut(one);
  const anonymous = await errorOf(one, note("Encoder is slow"));
  expect(anonymous.hint).toContain("credential helper");
  const withLogin = (password) => remote.url.replace("//", `//member:${password}@`);
  one.git(["remote", "set-url", "origin", withLogin("wrong-word")]);
  const wrong = await errorOf(one, note("Uploads time out"));
  one.git(["remote", "set-url", "origin", withLogin(GIT_PASSWORD)]);
  await remote.set("read-only");
  const forbidden = await errorOf(one, note("Captions drift"));
  expect([wrong.code, forbidden.code]).toEqual(["remote_refused", "remote_refused"]);
  expect(forbidden.hint).toContain("right to push");
  expect(JSON.stringify([wrong, forbidden])).not.toMatch(/wrong-word|pass-word/);
  await remote.set("up");
  for (const { unsent } of [anonymous, wrong, forbidden]) await one.run(["resend", unsent]);
  expect(await notesOf(one)).toHaveLength(3);
  await remote.stop();
});

test("ssh gets no terminal and no askpass from a hook, and a silent one is given up", async () => {
  const [one] = (await gitTeam(1)).machines;
  one.git(["remote", "set-url", "origin", "git@127.0.0.1:team.git"]);
  const seen = join(one.home, "seen");
  const ssh = (body) => ({ env: { GIT_SSH_COMMAND: script(one.home, "ssh", body) } });
  const denies = ssh(
    `echo "$SSH_ASKPASS_REQUIRE $( (: </dev/tty) 2>/dev/null && echo terminal)" > ${seen}
    echo "git@127.0.0.1: Permission denied (publickey,password)." >&2; exit 255`,
  );
  expect((await errorOf(one, note("Encoder is slow"), denies)).hint).toContain("ssh agent");
  const input = JSON.stringify({ hook_event_name: "SessionStart", cwd: one.project });
  await one.run(["hook", "session-start"], { ...denies, input });
  expect(readFileSync(seen, "utf8").trim()).toBe("never");
  const silent = await one.run(["show"], ssh("exec sleep 60"));
  expect([silent.code, silent.stderr]).toEqual([0, expect.stringContaining("does not answer")]);
});

test("a refused first share leaves a local store, and another name is taken", async () => {
  const remote = await GitRemote.create();
  const one = remote.clone();
  await one.init();
  remote.git(["branch", "handoff-steward", "main"]);
  const blocked = await errorOf(one, ["share", "--git"]);
  expect(blocked.message).toContain("name is in the way");
  hook(remote, 'grep -q refs/heads/team/ || { echo "Names start with team/" >&2; exit 1; }');
  const ruled = await errorOf(one, ["share", "--git", "--ref", "notes"]);
  expect(ruled.message).toContain("Names start with team/");
  for (const { hint } of [blocked, ruled]) expect(hint).toContain("share --git --ref");
  one.git(["branch", "unpushed"]);
  for (const ref of ["main", "unpushed", "a..b"])
    expect((await errorOf(one, ["share", "--git", "--ref", ref])).code).toBe("bad_ref");
  expect(existsSync(join(one.root, ".steward.replica"))).toBe(false);
  await one.ok(note("Encoder is slow"));
  await one.ok(["share", "--git", "--ref", "team/notes"]);
  expect((await remote.clone().ok(["join", "--git", "--ref", "team/notes"])).version).toBe(1);
});

test("a goal whose id is no ref is told to name one", async () => {
  const one = (await GitRemote.create()).clone();
  await one.ok(["init", "--goal-id", "yarn.lock", "--goal", "Mend the lock file"]);
  expect(await errorOf(one, ["share", "--git"])).toMatchObject({
    code: "bad_ref",
    hint: expect.stringContaining("--ref"),
  });
});

test("a share that is killed during its push is finished by running it again", async () => {
  const remote = await GitRemote.create();
  const one = remote.clone();
  await one.init();
  const pid = join(one.home, "pid");
  hook(remote, `kill -9 $(cat ${pid}); exit 1`);
  const prefix = [script(one.home, "noted", `echo $$ > ${pid}; exec "$@"`)];
  expect((await one.run(["share", "--git"], { prefix })).code).toBeNull();
  hook(remote, "exit 0");
  expect((await errorOf(one, note("Encoder is slow"))).hint).toContain("share --git");
  expect((await one.ok(["share", "--git"])).published).toBeGreaterThan(0);
});

test("a redaction needs a forced push, and says what may keep the text", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await one.ok(note("The door code is walrus"));
  one.git(["fetch"]);
  remote.git(["config", "receive.denyNonFastForwards", "true"]);
  const { hint } = await errorOf(one, ["redact", "R-1"]);
  expect(hint).toContain("Allow forced pushes");
  expect(hint).toContain("kept");
  remote.git(["config", "receive.denyNonFastForwards", "false"]);
  const { warnings } = await one.ok(["redact", "R-1"]);
  expect(warnings[0]).toContain("the host of origin may keep");
  expect((await one.run(["redact", "R-1"])).stdout).toContain("git gc --prune=now");
  const everything = () => one.git(["cat-file", "--batch-all-objects", "--batch"]);
  expect(everything()).toContain("walrus");
  await one.run(["-c", warnings[1].split("run: ")[1]], { command: ["sh"] });
  expect(everything()).not.toContain("walrus");
  expect(remote.git(["log", "-p", BRANCH])).not.toContain("walrus");
});

test("a remote that is gone has a named way back to a local store", async () => {
  const { remote, machines } = await gitTeam(1);
  const [one] = machines;
  await remote.set("down");
  const way = "handoff-steward export > log.jsonl && handoff-steward restore log.jsonl";
  expect((await errorOf(one, ["share", "--git"])).hint).toContain(way);
  one.git(["remote", "remove", "origin"]);
  expect((await errorOf(one, note("Uploads time out"))).hint).toContain(way);
  one.write("log.jsonl", (await one.run(["export"])).stdout);
  await one.ok(["restore", "log.jsonl"]);
  await one.ok(note("Encoder is slow"));
});
