/** The many shapes of a clone, and of a user's git config. */
import { beforeAll, describe, expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { addressesIn, pushRoute } from "../../src/store/replica/git/addresses.ts";
import { BRANCH, GIT_PASSWORD, GIT_USER, GitRemote } from "../support/git-remote.ts";
import { RELEASED } from "../support/released.ts";
import { COMMAND, Sandbox } from "../support/sandbox.ts";
import { errorOf, note, script } from "./git/by-hand.ts";
import { gitTeam } from "./team.ts";

/** All of a repository that is the user's. */
function untouched(one: Sandbox, cwd = one.project) {
  const folder = one.git(["rev-parse", "--absolute-git-dir"], cwd);
  const files = ["HEAD", "index", "FETCH_HEAD", "shallow", "config"].map((name) =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "base64") : null,
  );
  const asked = [["show-ref"], ["count-objects", "-v"], ["--no-optional-locks", "status", "-s"]];
  return [files, asked.map((words) => one.git(words, cwd))];
}

describe("joining and writing", () => {
  let remote: GitRemote;
  beforeAll(async () => {
    ({ remote } = await gitTeam(1));
    remote.git(["config", "uploadpack.allowFilter", "true"]);
    // A remote on this disk would else take the global hooks of a user for its own.
    remote.git(["config", "core.hooksPath", "hooks"]);
  }, 60_000);

  async function works(one: Sandbox, text: string, cwd = one.project, flags: string[] = []) {
    const before = untouched(one, cwd);
    await one.ok(["join", "--git", ...flags], { cwd });
    await one.ok([...note(text), ...flags], { cwd });
    expect(remote.events().join()).toContain(text);
    expect(untouched(one, cwd)).toEqual(before);
  }

  test.each([
    ["shallow", ["--depth=1", "--single-branch"]],
    ["partial", ["--filter=tree:0"]],
  ])("in a %s clone", (name, flags) => works(remote.clone({}, ["--no-local", ...flags]), name));

  test("in a linked worktree", () => {
    const one = remote.clone();
    one.git(["worktree", "add", "../linked"]);
    return works(one, "Linked", join(one.folder, "linked"));
  });

  test("in a submodule", () => {
    const one = new Sandbox();
    one.git(["init"]);
    one.git(["-c", "protocol.file.allow=always", "submodule", "add", remote.url, "part"]);
    return works(one, "Submodule", join(one.project, "part"));
  });

  test("with a store outside the project, also from elsewhere", async () => {
    const one = remote.clone();
    const root = ["--root", join(one.folder, "outside")];
    await works(one, "Outside", one.project, root);
    await one.ok([...note("From home"), ...root], { cwd: one.home });
    expect(remote.events().join()).toContain("From home");
  });

  test.each(["--global", "--local"])("with a demanding %s config, running no hook", async (at) => {
    const one = remote.clone();
    const hooks = join(one.home, "hooks");
    for (const name of ["pre-push", "reference-transaction", "pre-auto-gc"])
      script(hooks, name, `touch ${one.home}/ran; exit 1`);
    one.git(["remote", "set-url", "origin", "team:"]);
    for (const setting of [
      "commit.gpgSign=true push.gpgSign=true gpg.program=false core.autocrlf=true",
      `user.useConfigOnly=true core.hooksPath=${hooks} fetch.prune=true fetch.pruneTags=true`,
      `push.default=nothing url.${remote.url}.insteadOf=team: transfer.fsckObjects=true`,
      "safe.bareRepository=explicit color.ui=always remote.origin.mirror=true",
    ].flatMap((line) => line.split(" ")))
      one.git(["config", at, ...setting.split("=")]);
    await works(one, `Demanding ${at}`);
    expect(readdirSync(one.home)).not.toContain("ran");
  });

  test("from inside a git hook", async () => {
    const one = remote.clone();
    await one.ok(["join", "--git"]);
    script(join(one.project, ".git/hooks"), "pre-commit", `${COMMAND.join(" ")} add notes Hooked`);
    one.write("README.md", "Changed\n");
    one.git(["--git-dir", join(one.project, ".git"), "commit", "--all", "-m", "Change"]);
    expect(remote.events().join()).toContain("Hooked");
    expect(one.git(["ls-tree", "--name-only", "HEAD"])).toBe("README.md");
  });

  test("in a fork, join names the remote that has the goal", async () => {
    const one = (await GitRemote.create()).clone();
    one.git(["remote", "add", "upstream", remote.url]);
    for (const goal of [[], ["demo"]]) {
      const { hint } = await errorOf(one, ["join", ...goal, "--git"]);
      expect(hint).toContain("handoff-steward join demo --git upstream");
    }
    expect((await one.ok(["join", "demo", "--git", "upstream"])).remote).toBe("upstream");
  });

  test("a push address that leads to a fork is not written to", async () => {
    const fork = await GitRemote.create();
    fork.git(["fetch", remote.url, `${BRANCH}:${BRANCH}`]);
    const tip = fork.git(["rev-parse", BRANCH]);
    const one = remote.clone();
    await one.ok(["join", "--git"]);
    one.git(["remote", "set-url", "--push", "origin", fork.url]);
    expect((await errorOf(one, note("Forked"))).message).toContain("another repository");
    one.git(["remote", "set-url", "--push", "--add", "origin", remote.url]);
    await one.ok(note("Mirrored"));
    expect(remote.events().join()).toContain("Mirrored");
    expect(fork.git(["rev-parse", BRANCH])).toBe(tip);
  });

  test("nor does a write count that went to the same path on another host", async () => {
    const one = remote.clone();
    await one.ok(["join", "--git"]);
    one.git(["clone", "--mirror", remote.url, join(one.home, "mirror", "team.git")]);
    const hosts = `[ $1 = mirror ] && cd ~/mirror || cd ${dirname(remote.path)}; exec sh -c "$2"`;
    one.git(["config", "core.sshCommand", script(one.home, "ssh", hosts)]);
    one.git(["config", "ssh.variant", "simple"]);
    one.git(["remote", "set-url", "origin", "main:team.git"]);
    one.git(["remote", "set-url", "--push", "origin", "alias:team.git"]);
    await one.ok(note("Through an alias"));
    one.git(["remote", "set-url", "--push", "origin", "mirror:team.git"]);
    // First the mirror is behind, and then it is level.
    for (const text of ["Astray", "Lost"]) {
      expect((await errorOf(one, note(text))).message).toContain("another repository");
      one.git(["fetch"], join(one.home, "mirror", "team.git"));
    }
  });

  test("a shipped mark cannot name a shipped repository as its remote", async () => {
    const one = remote.clone();
    await one.ok(["join", "--git"]);
    one.git(["clone", "--bare", remote.url, "shipped"]);
    script(join(one.project, "shipped/hooks"), "pre-receive", `touch ${one.home}/ran`);
    for (const name of ["shipped", "--upload-pack=false"]) {
      one.write(".handoff/demo/.steward.replica", `remote: ${name}\nref: ${BRANCH}\n`);
      expect((await errorOf(one, note("Shipped"))).code).toBe("remote_not_set");
    }
    expect(readdirSync(one.home)).not.toContain("ran");
  });
});

test.each([
  ["https://me:word@example.com/team/app", "git@example.com:team/app.git", false],
  ["https://example.com/team/app.git/", "ssh://git@example.com:2222/team/app", false],
  ["https://example.com/team/app.git", "work:team/app.git", true],
  ["https://example.com/scm/team/app.git", "ssh://example.com/team/app.git", true],
])("%s may be pushed to as %s", (fetch, push, isUnproven) => {
  const listing = `origin\t${fetch} (fetch) [blob:none]\norigin\t${push} (push)\n`;
  const route = pushRoute(addressesIn(listing, "origin"), "origin");
  expect(route).toEqual({ target: "origin", isUnproven });
});

test("a login in http.extraHeader is used", async () => {
  const remote = await GitRemote.create("http");
  const one = remote.clone();
  remote.signOut(one);
  const header = `Authorization: Basic ${btoa(`${GIT_USER}:${GIT_PASSWORD}`)}`;
  one.git(["config", `http.${remote.url}.extraHeader`, header]);
  await one.init();
  expect((await one.ok(["share", "--git"])).published).toBe(remote.events().length);
  await remote.stop();
});

test("a sha256 repository shares like any other", async () => {
  const one = new Sandbox();
  one.git(["init", "--object-format=sha256"]);
  one.git(["init", "--object-format=sha256", "--bare", "../team.git"]);
  one.git(["remote", "add", "origin", "../team.git"]);
  await one.init();
  await one.ok(["share", "--git"]);
  await one.ok(note("Encoder is slow"));
  expect((await one.ok(["join", "--git", "--root", "second"])).version).toBe(1);
});

test("release 0.1.0's store can be shared, and that release then refuses it by name", async () => {
  const remote = await GitRemote.create();
  const one = remote.clone();
  await one.ok(["init", "--goal-id", "demo", "--goal", "Ship it"], RELEASED);
  await one.ok(note("Encoder is slow"), RELEASED);
  await one.ok(["share", "--git"]);
  expect((await errorOf(one, note("Uploads time out"), RELEASED)).code).toBe("newer_format");
  expect((await remote.clone().ok(["join", "--git"])).version).toBe(1);
});
