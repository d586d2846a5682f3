import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { VIEWS_VERSION } from "../../src/store/views.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { digestOf, LATER_EVENTS, query, rowAfter, versionsOf } from "../support/logs.ts";
import { RELEASED } from "../support/released.ts";
import { expectAgreement, machine, notesOf, team, withPostgres } from "./team.ts";

const UPGRADE = "This store is in format 2. Upgrade handoff-steward";
const COUNT = "SELECT count(*) FROM handoff_events";

/** Release 0.1.0 shares a store, and this one joins it. */
async function mixedTeam(server, judge = "local", env = {}) {
  const database = server.newDatabase();
  const [old, fresh, third] = [1, 2, 3].map(() => machine(server.url(database), env));
  await old.ok(["init", "--goal-id", "demo", "--goal", "Ship it", "--judge", judge], RELEASED);
  await old.ok(["add", "decisions", "State storage uses PostgreSQL"], RELEASED);
  await old.ok(["share"], RELEASED);
  await fresh.ok(["join", "demo"]);
  return { database, old, fresh, third };
}

withPostgres("two releases that share a store", (server) => {
  test.each([2, 1])("a format-1 replica with views %d catches up for both", async (views) => {
    const { old, fresh } = await mixedTeam(server());
    query(fresh, "UPDATE folded SET views = ?", views);
    await old.ok(["add", "notes", "Written by the old one"], RELEASED);
    expect(await notesOf(fresh)).toEqual(["Written by the old one"]);
    expect(versionsOf(fresh)).toEqual({ format: 1, views: 2 });
    const before = digestOf(fresh);
    for (const options of [RELEASED, {}, RELEASED]) {
      expect((await fresh.ok(["verify"], options)).ok).toBe(true);
    }
    expect(digestOf(fresh)).toBe(before);
    await fresh.ok(["add", "notes", "And on this machine"], RELEASED);
    await expectAgreement([old, fresh]);
  });

  test.each([
    ["local", "jev"],
    ["jev", "local"],
    ["local", "agent"],
  ])("once the judge goes from %s to %s, the old one is stopped", async (from, to) => {
    using jev = new JevStandIn();
    const { database, old, fresh, third } = await mixedTeam(server(), from, jev.env);
    await fresh.ok(["config", "set", "judge", to]);
    const state = () => [digestOf(old), server().sql(database, COUNT), jev.requests.length];
    const before = state();
    const run = (line) => old.run(line.split(" "), RELEASED);
    const writes = ["add decisions Squares", "task add Encode", "redact D-1", "share", "join demo"];
    for (const line of [...writes, "config set max_retries 9"]) {
      const { code, error } = await run(line);
      expect([line, code, error.message]).toEqual([line, 1, expect.stringContaining(UPGRADE)]);
    }
    for (const line of ["status", "recheck", "watch --once"]) {
      const { stdout, stderr } = await run(line);
      expect(stdout + stderr, line).toContain(UPGRADE);
    }
    expect(state()).toEqual(before);

    const { code, error } = await third.run(["join", "demo"], RELEASED);
    expect([code, error.message]).toEqual([1, expect.stringContaining(UPGRADE)]);
    expect(existsSync(join(third.root, "steward.db"))).toBe(false);

    await third.ok(["join", "demo"]);
    await expectAgreement([fresh, old, third]);
    expect(versionsOf(old)).toEqual({ format: 2, views: VIEWS_VERSION });
    expect((await run("status")).error.code).toBe("newer_format");
  });

  test("a write that the old one kept is sent only after the upgrade", async () => {
    const { database, old, fresh } = await mixedTeam(server());
    const away = { ...RELEASED, env: { HANDOFF_DATABASE_URL: server().url("absent") } };
    expect((await old.run(["add", "notes", "Kept"], away)).error).toHaveProperty("unsent");
    await fresh.ok(["redact", "D-1"]);
    const before = [digestOf(old), server().sql(database, COUNT)];
    const { code, stderr } = await old.run(["resend", "--all"], RELEASED);
    expect([code, stderr]).toEqual([1, expect.stringContaining(UPGRADE)]);
    expect([digestOf(old), server().sql(database, COUNT)]).toEqual(before);
    await old.ok(["resend", "--all"]);
    expect(await notesOf(fresh)).toEqual(["Kept"]);
    await expectAgreement([old, fresh]);
  });

  test.each(LATER_EVENTS)("a later release's %s is refused by name", async (named, body) => {
    const { database, machines } = await team(server(), 1);
    const [one, joiner] = [machines[0], machine(server().url(database))];
    const row = { goal_id: "demo", append_id: crypto.randomUUID(), ...rowAfter(one, body) };
    const values = Object.values(row).map((value) => `'${value}'`);
    server().sql(database, `INSERT INTO handoff_events (${Object.keys(row)}) VALUES (${values})`);
    const before = [digestOf(one), server().sql(database, COUNT)];
    const attempts = [await one.run(["add", "notes", "x"]), await joiner.run(["join", "demo"])];
    for (const { error } of attempts) {
      expect([error.code, error.hint]).toEqual(["newer_format", "Upgrade handoff-steward."]);
      expect(error.message).toContain(named);
    }
    expect((await one.ok(["status"])).may_be_behind).toContain(named);
    expect([digestOf(one), server().sql(database, COUNT)]).toEqual(before);
  });
});
