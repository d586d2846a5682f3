/** A team that has outgrown git moves its log to PostgreSQL. */
import { expect, test } from "bun:test";
import { chmodSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BRANCH } from "../support/git-remote.ts";
import { expectAgreement, filesHolding, gitTeam, machine, notesOf, withPostgres } from "./team.ts";

withPostgres("moving from git to PostgreSQL", (server) => {
  async function movers(over: "path" | "http" = "path") {
    const database = server().newDatabase();
    const url = server().url(database);
    const { remote, machines } = await gitTeam(2, { over, env: { HANDOFF_DATABASE_URL: url } });
    const sql = (script: string) => server().sql(database, script);
    const tip = () => remote.git(["rev-parse", BRANCH]);
    return { remote, machines, url, sql, tip };
  }
  const codeOf = async (one, words: string[]) => (await one.run(words)).error?.code;

  test("the branch is sealed, and a colleague is sent to the database with their kept write", async () => {
    const { remote, machines, tip } = await movers();
    const [mover, colleague] = machines;
    await colleague.ok(["add", "notes", "Before"]);
    await mover.ok(["share"]);
    const sealed = tip();
    expect(remote.git(["diff", "--name-only", `${sealed}~`, sealed])).toBe("MOVED.md");
    await mover.ok(["add", "notes", "After"]);

    const { code, error } = await colleague.run(["add", "notes", "Kept"]);
    expect([code, error.code]).toEqual([1, "remote_moved"]);
    expect(error.hint).toContain("handoff-steward join demo");
    expect((await colleague.ok(["show"])).may_be_behind).toContain("to PostgreSQL");
    expect(await codeOf(colleague, ["share", "--git"])).toBe("remote_moved");
    expect(await codeOf(mover, ["share", "--git"])).toBe("already_shared");
    expect(await codeOf(remote.clone(), ["join", "--git"])).toBe("remote_moved");

    expect((await colleague.ok(["join", "demo"])).joined).toBe(true);
    expect(await notesOf(mover)).toEqual(["Before", "After", "Kept"]);
    expect((await colleague.ok(["resend"])).unsent).toEqual([]);
    expect(tip()).toBe(sealed);
    for (const one of machines)
      expect(filesHolding(join(one.project, ".git"), "[include]")).toEqual([]);
    await expectAgreement(machines);
  });

  test("a database that is not set, is away or holds another store leaves the branch open", async () => {
    const { machines, url, tip } = await movers();
    const [mover, colleague] = machines;
    const before = tip();
    const stranger = machine(url);
    await stranger.init();
    await stranger.ok(["share"]);
    expect(await codeOf(mover, ["share"])).toBe("database_other_store");
    mover.env.HANDOFF_DATABASE_URL = server().url("absent");
    expect(await codeOf(mover, ["share"])).toStartWith("database_");
    delete mover.env.HANDOFF_DATABASE_URL;
    expect(await codeOf(mover, ["share"])).toStartWith("database_");
    expect(tip()).toBe(before);
    await mover.ok(["add", "notes", "Still in git"]);
    expect(await notesOf(colleague)).toEqual(["Still in git"]);
  });

  test("a seal that is refused publishes nothing, and one that loses to a write takes it along", async () => {
    const { remote, machines, sql, tip } = await movers();
    const [mover, colleague] = machines;
    const before = tip();
    await colleague.ok(["add", "notes", "Just in time"]);
    const late = tip();
    remote.git(["update-ref", BRANCH, before]);
    const hook = join(remote.path, "hooks", "pre-receive");
    mkdirSync(join(remote.path, "hooks"));
    writeFileSync(hook, "#!/bin/sh\nexit 1\n");
    chmodSync(hook, 0o755);
    expect(await codeOf(mover, ["share"])).toBe("remote_refused");
    expect(sql("SELECT count(*) FROM handoff_events")).toBe("0");

    // The colleague's write lands while the seal is on its way.
    const landing = `env -u GIT_QUARANTINE_PATH git update-ref ${BRANCH} ${late}`;
    writeFileSync(hook, `#!/bin/sh\n${landing}\nrm "$0"\n`);
    await mover.ok(["share"]);
    expect(remote.git(["rev-parse", `${BRANCH}~`])).toBe(late);
    expect(Number(sql("SELECT count(*) FROM handoff_events"))).toBe(remote.events().length);
    expect(await notesOf(mover)).toEqual(["Just in time"]);
  });

  test("a move that was cut off after the seal is finished by running it again, anywhere", async () => {
    const { remote, machines, sql } = await movers();
    const [mover, colleague] = machines;
    await mover.ok(["add", "notes", "Last in git"]);
    const hook = join(remote.path, "hooks", "post-receive");
    mkdirSync(join(remote.path, "hooks"));
    const pidFile = join(mover.folder, "pid");
    writeFileSync(hook, `#!/bin/sh\nkill -9 $(cat '${pidFile}')\n`, { mode: 0o755 });
    const sharing = mover.start(["share"]);
    writeFileSync(pidFile, String(sharing.child.pid));
    await sharing.finished;
    rmSync(hook);
    expect(sql("SELECT count(*) FROM handoff_events")).toBe("0");
    expect(await codeOf(mover, ["share", "--git"])).toBe("remote_moved");
    const early = await colleague.run(["join", "demo"]);
    expect(early.error.hint).toEndWith("handoff-steward share");

    expect((await colleague.ok(["share"])).published).toBe(remote.events().length);
    await colleague.ok(["add", "notes", "First in the database"]);
    expect((await mover.ok(["share"])).published).toBe(0);
    expect(await notesOf(mover)).toEqual(["Last in git", "First in the database"]);
  });

  test("a claim whose acknowledgement git lost is found in the database", async () => {
    const { remote, machines } = await movers("http");
    const [mover, colleague] = machines;
    const command = ["task", "claim", (await mover.ok(["task", "add", "Encode"])).id];
    await remote.set("drop-ack-and-vanish");
    expect(await codeOf(colleague, command)).toBe("remote_unconfirmed");
    await remote.set("up");
    await mover.ok(["share"]);
    await remote.stop();
    await colleague.ok(["join", "demo"]);
    expect(await codeOf(colleague, command)).toBe("already_saved");
  });

  test("a write whose acknowledgement git lost is not doubled after the move", async () => {
    const { remote, machines } = await movers("http");
    const [mover, colleague] = machines;
    const command = ["task", "add", "Encode"];
    await remote.set("drop-ack-and-vanish");
    expect(await codeOf(colleague, command)).toBe("remote_unconfirmed");
    await remote.set("up");
    await mover.ok(["share"]);
    await remote.stop();
    await colleague.ok(["join", "demo"]);
    expect((await colleague.ok(["resend"])).unsent).toEqual([]);
    expect((await mover.ok(["task", "list"])).tasks).toHaveLength(1);
  });
});
