/** What a clone with no store says when its remote shares one. Only the branch's name is read. */
import { describe, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { askRemotes } from "../../src/store/ask-remotes.ts";
import { joinHint, sharedGoals } from "../../src/store/shared-goals.ts";
import { refsUnder } from "../../src/system/refs.ts";
import reftables from "../fixtures/reftables.json";
import { Sandbox } from "../support/sandbox.ts";

const JOIN = "handoff-steward join demo --git origin";

function git(box: Sandbox, ...args: string[]) {
  const who = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];
  const options = { cwd: box.project, env: box.env, stdio: "pipe", encoding: "utf8" } as const;
  return execFileSync("git", [...who, ...args], options);
}

function remoteWith(...goals: string[]) {
  const box = new Sandbox();
  git(box, "init", "-b", "main");
  git(box, "commit", "--allow-empty", "-m", "Start");
  for (const goal of goals) git(box, "branch", `handoff-steward/${goal}`);
  return `file://${box.project}`;
}

function cloneOf(url: string, ...options: string[]) {
  const box = new Sandbox();
  git(box, "clone", ...options, url, ".");
  return box;
}

const seenBy = (box: Sandbox, folder = box.project) =>
  sharedGoals(box.environment, folder).map(({ goal_id, remote }) => `${remote} ${goal_id}`);

const hook = (box: Sandbox, name: string, more = {}) =>
  box.run(["hook", name], {
    input: JSON.stringify({ cwd: box.project, session_id: "s", ...more }),
  });

/** Has the remote's end of each request leave a line, and then run `rest`. */
function countRequests(box: Sandbox, rest = "git-upload-pack") {
  const log = join(box.folder, "requests");
  writeFileSync(log, "");
  git(box, "config", "remote.origin.uploadpack", `echo >> ${log}; ${rest}`);
  return () => readFileSync(log).length;
}

describe("a clone that has the branch", () => {
  test("names the join command wherever there is no store, and joins nothing", async () => {
    const box = cloneOf(remoteWith("demo"));
    const requests = countRequests(box);
    for (const args of [["status"], ["brief"], ["add", "notes", "Hello"], ["use", "demo"]]) {
      const { code, stderr } = await box.run([...args, "--json"]);
      expect(code).toBe(2);
      expect(JSON.parse(stderr).error).toMatchObject({ code: "no_store" });
      expect(stderr).toContain(JOIN);
      expect(stderr).not.toContain("handoff-steward init");
    }
    expect((await box.run(["handoff", "accept", "H-1"])).stderr).toContain(JOIN);
    expect((await box.run(["doctor"])).stdout).toContain(JOIN);
    expect((await hook(box, "session-start")).stdout).toContain(JOIN);
    expect(existsSync(join(box.project, ".handoff"))).toBe(false);
    expect(requests()).toBe(0);
  });

  test("init says that the remote has the goal already", async () => {
    const { created, warnings } = await cloneOf(remoteWith("demo")).init();
    expect(created).toBe(true);
    expect(warnings).toEqual([expect.stringContaining(JOIN)]);
  });

  test("packed and loose refs of every remote are read, also from a linked worktree", () => {
    const box = cloneOf(remoteWith("demo"));
    git(box, "remote", "add", "-f", "team/main", remoteWith("demo", "billing"));
    const linked = join(box.folder, "linked");
    git(box, "worktree", "add", linked);
    expect(seenBy(box)).toEqual(["origin demo", "team/main billing"]);
    expect(seenBy(box, linked)).toEqual(seenBy(box));
  });

  test.each(Object.entries(reftables))("reftables of %s are listed", (_, { tables, refs }) => {
    const box = new Sandbox();
    box.write(".git/reftable/tables.list", tables.map((_, at) => `${at}.ref\n`).join(""));
    for (const [at, table] of tables.entries())
      box.write(`.git/reftable/${at}.ref`, Buffer.from(table, "base64"));
    const folder = "refs/heads/topic/";
    const listed = refsUnder(box.project, folder).map((name) => folder + name);
    const expected = Object.keys(refs).filter((name) => name.startsWith(folder));
    expect(listed.sort()).toEqual(expected.sort());
    expect(listed).toContain(`${folder}9`);
  });

  test("only goal ids are named, and only a few", () => {
    const goals = ["a", "b", "c", "d", "e", "f"];
    const box = cloneOf(remoteWith("$(id)", "x;y", "-rf", "deep/er", "z".repeat(65), ...goals));
    expect(seenBy(box)).toEqual(goals.map((goal) => `origin ${goal}`));
    const hint = joinHint(sharedGoals(box.environment, box.project));
    expect(hint).toContain("6 goals");
    expect(hint.match(/handoff-steward join/g)).toHaveLength(5);
  });
});

describe("a clone that never fetches the branch", () => {
  test("asks the remote at a start, once, and never at a tool call", async () => {
    const box = cloneOf(remoteWith("demo"), "--depth=1");
    const requests = countRequests(box);
    const edit = { tool_name: "Write", tool_input: { file_path: join(box.project, "a.txt") } };
    for (const name of ["guard", "file-changed", "stop"]) await hook(box, name, edit);
    expect(requests()).toBe(0);
    expect((await box.run(["status"])).stderr).toContain(JOIN);
    expect((await hook(box, "session-start")).stdout).toContain(JOIN);
    expect((await box.run(["show"])).stderr).toContain(JOIN);
    expect(requests()).toBe(1);
    const later = { ...box.environment, now: () => new Date(Date.now() + 3_600_000) };
    await askRemotes(later, box.project, 30);
    expect(requests()).toBe(2);
  });

  test("asks nothing when told not to, and still mentions join", async () => {
    const box = cloneOf(remoteWith("demo"), "--single-branch");
    const requests = countRequests(box);
    const { stderr } = await box.run(["brief"], { env: { HANDOFF_ASK_REMOTE: "0" } });
    expect(stderr).toContain("handoff-steward init");
    expect(stderr).toContain("handoff-steward join --git origin");
    expect(requests()).toBe(0);
  });

  test("a remote that hangs costs one start its wait, and a command still asks", async () => {
    const box = cloneOf(remoteWith("demo"), "--depth=1");
    const requests = countRequests(box, "sleep 600; git-upload-pack");
    expect(await hook(box, "session-start")).toMatchObject({ code: 0, stdout: "", stderr: "" });
    await hook(box, "session-start");
    expect(requests()).toBe(1);
    countRequests(box);
    expect((await box.run(["status"])).stderr).toContain(JOIN);
  });
});
