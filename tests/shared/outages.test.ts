import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openStores } from "../../src/catalog/features.ts";
import type { Postgres } from "../support/postgres.ts";
import { until } from "../support/sandbox.ts";
import { Relay } from "./relay.ts";
import { expectAgreement, filesHolding, notesOf, team, withPostgres } from "./team.ts";

const APPEND = "INSERT INTO handoff_events";

/** Two machines, the first of them behind a relay. */
async function relayed(pg: Postgres, relay: Relay) {
  const { database, machines } = await team(pg, 2);
  machines[0].env.HANDOFF_DATABASE_URL = pg.url(database, { port: await relay.open() });
  return { database, machines, laptop: machines[0], runner: machines[1] };
}

withPostgres("a database that is away", (server) => {
  test("reads answer and say that they may be behind; writes fail, are kept, and can be sent later", async () => {
    const pg = server();
    const [laptop] = (await team(pg, 1)).machines;
    await laptop.ok(["add", "notes", "Before"]);
    pg.stop();
    for (const command of [
      ["status"],
      ["show"],
      ["brief"],
      ["search", "Before"],
      ["verify"],
      ["add", "notes", "Dry", "--dry-run"],
    ]) {
      const outcome = await laptop.run(["--json", ...command]);
      expect([outcome.code, outcome.json.may_be_behind]).toEqual([
        0,
        expect.stringContaining("nothing listens"),
      ]);
      expect(outcome.stderr).toContain("may be behind");
    }
    expect((await laptop.run(["brief"])).stdout).toContain("may be behind");
    const exported = await laptop.run(["export"]);
    expect([exported.lines.length, exported.stderr]).toEqual([
      5,
      expect.stringContaining("may be behind"),
    ]);

    const single = await laptop.run(["--as", "night-shift", "add", "notes", "Typed"]);
    expect([single.code, single.error.code]).toEqual([1, "database_unreachable"]);
    expect(single.error.hint).toContain(`handoff-steward resend ${single.error.unsent}`);
    await laptop.submit([
      { section: "notes", content: "Piped one" },
      { section: "notes", content: "Piped two" },
    ]);
    await laptop.submit({ section: "notes", content: "Piped three" });
    await laptop.run(["config", "set", "max_retries", "7"]);
    const secret = `ghp_${"a".repeat(36)}`;
    expect((await laptop.run(["add", "notes", secret])).error.code).toBe("secret");
    expect(filesHolding(laptop.folder, secret)).toEqual([]);
    expect((await laptop.ok(["resend"])).unsent.map(({ operation }) => operation)).toEqual([
      "add",
      "submit",
      "submit",
      "config set",
    ]);
    expect(await notesOf(laptop)).toEqual(["Before"]);

    pg.start();
    const reports = () =>
      Promise.all(
        ["status", "brief", "doctor"].map(async (name) => (await laptop.run([name])).stdout),
      );
    for (const report of await reports()) expect(report).toContain(single.error.unsent);
    expect((await laptop.ok(["status"])).unsent).toHaveLength(4);
    expect(await laptop.ok(["resend", single.error.unsent])).toMatchObject({
      action: "auto_commit",
      entry: "R-2",
    });
    expect((await laptop.run(["resend", single.error.unsent])).code).toBe(2);
    expect((await laptop.run(["resend", "--all"])).code).toBe(0);
    const document = await laptop.ok(["show"]);
    expect(document.notes.map(({ text }) => text)).toEqual([
      "Before",
      "Typed",
      "Piped one",
      "Piped two",
      "Piped three",
    ]);
    expect([document.notes[1].author_ref, document.may_be_behind]).toEqual([
      "night-shift",
      undefined,
    ]);
    expect(JSON.parse(laptop.read(".handoff/demo/config.json")).max_retries).toBe(7);
    expect(readdirSync(join(laptop.root, "unsent"))).toEqual([]);
    for (const report of await reports()) expect(report).not.toContain("unsent");
  });

  test("a direct edit made meanwhile is neither overwritten nor lost", async () => {
    using relay = new Relay(server().port);
    const { laptop, runner } = await relayed(server(), relay);
    relay.state = "refused";
    laptop.write(".handoff/demo/config.json", '{"max_retries": 9}');
    laptop.env.HANDOFF_DATABASE_URL = "";
    expect((await laptop.run(["reconcile"])).error.code).toBe("database_not_set");
    laptop.env.HANDOFF_DATABASE_URL = runner.env.HANDOFF_DATABASE_URL;
    await runner.ok(["add", "notes", "News"]);
    await laptop.ok(["status"]);
    await runner.ok(["status"]);
    expect(JSON.parse(runner.read(".handoff/demo/config.json")).max_retries).toBe(9);
  });

  test("a commit whose request or acknowledgement is lost lands once", async () => {
    using relay = new Relay(server().port);
    const { machines, laptop } = await relayed(server(), relay);
    for (const [index, fate] of (["lose the answer", "lose the request"] as const).entries()) {
      relay.breakAt(APPEND, fate);
      expect(await laptop.ok(["add", "current_state", fate])).toMatchObject({
        action: "auto_commit",
        version: index + 1,
      });
      expect(relay.fateOf(APPEND)).toBe("pass");
    }
    expect((await laptop.ok(["show"])).current_state).toBe("lose the answer\nlose the request");
    expect((await expectAgreement(machines)).events).toBe(8);
  });

  // These mostly wait for a timeout, so they wait together.
  const unconfirmed = [
    { command: ["add", "current_state", "Once"], again: 0 },
    {
      command: ["submit", "--proposal", "-"],
      input: '{"section": "current_state", "content": "Once"}',
      again: 0,
    },
    { command: ["rollback", "--to", "0"], again: 4 },
  ];
  for (const { command, input, again } of unconfirmed) {
    test.concurrent(`${command[0]} is not doubled by a retry, when the database vanished before it answered`, async () => {
      using relay = new Relay(server().port);
      const { laptop, runner } = await relayed(server(), relay);
      await runner.ok(["add", "notes", "First"]);
      relay.breakAt(APPEND, "lose the answer", "refused");
      const lost = await laptop.run(command, { input });
      expect([lost.code, lost.error.code]).toEqual([1, "database_unconfirmed"]);
      relay.state = "open";
      expect((await runner.ok(["add", "notes", "Second"])).version).toBe(3);
      expect((await laptop.run(command, { input })).code).toBe(again);
      expect((await runner.ok(["status"])).version).toBe(3);
      expect((await laptop.ok(["resend"])).unsent).toEqual([]);
    });
  }

  test.concurrent("a writer that falls asleep loses the lock after 10 s, and decides again when it wakes", async () => {
    using relay = new Relay(server().port);
    const { machines, laptop, runner } = await relayed(server(), relay);
    const sleeper = laptop.start([
      "add",
      "decisions",
      "Store in files",
      "--key",
      "storage",
      "--value",
      "files",
    ]);
    let asleepAt = 0;
    relay.fateOf = (sent) => {
      if (asleepAt || !sent.includes(APPEND)) return "pass";
      sleeper.child.kill("SIGSTOP");
      asleepAt = Date.now();
      return "stall";
    };
    await until(() => asleepAt, "the laptop to hold the lock");
    await runner.ok([
      "add",
      "decisions",
      "Store in tables",
      "--key",
      "storage",
      "--value",
      "tables",
    ]);
    expect(Date.now() - asleepAt).toBeWithin(7000, 25_000);
    sleeper.child.kill("SIGCONT");
    expect((await sleeper.finished).json).toMatchObject({
      action: "escalate",
      reason: "conflict",
      proposal: "P-2",
    });
    await expectAgreement(machines);
  });

  test.concurrent("a database that says nothing keeps a read waiting for seconds, and a server's later reads not at all", async () => {
    using relay = new Relay(server().port);
    const { laptop } = await relayed(server(), relay);
    relay.state = "silent";
    const started = Date.now();
    expect((await laptop.ok(["status"])).may_be_behind).toContain("does not answer");
    expect(Date.now() - started).toBeLessThan(9000);
    const stores = openStores(laptop.environment);
    await stores.at(laptop.root).catchUp();
    expect(await Promise.race([stores.at(laptop.root).catchUp(), Bun.sleep(1000)])).toContain(
      "does not answer",
    );
    await stores.close();
  });
});
