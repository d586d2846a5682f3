import { expect } from "bun:test";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../../src/index.ts";
import { filesHolding, notesOf, numbered } from "../team.ts";
import { CENTRAL, inEachHome } from "./homes.ts";

inEachHome("sharing and joining", (promise) => {
  promise(
    "a joined replica has the whole log, and each machine sees the other's writes",
    async (home) => {
      const [laptop, runner] = [home.machine(), home.machine()];
      await home.init(laptop);
      const awkward =
        "视频 🎬 it's $1 \\u0000 \\ '); DROP TABLE handoff_events; --\n\"second\" line";
      await laptop.ok(["add", "notes", awkward]);
      const events = 5 + home.ownEvents;
      expect(await laptop.ok(home.share)).toMatchObject({ published: events, events, version: 1 });
      expect(await runner.ok(home.join())).toMatchObject({
        joined: true,
        events,
        root: runner.root,
      });
      await runner.submit({ section: "notes", content: "From the\u0000runner" });
      expect(await notesOf(laptop)).toEqual([awkward, "From the\u0000runner"]);
      expect(laptop.read(".handoff/demo/handoff.md")).toBe(runner.read(".handoff/demo/handoff.md"));
      expect((await laptop.run(["export"])).stdout).toBe((await runner.run(["export"])).stdout);
      expect((await laptop.ok(home.share)).published).toBe(0);
      expect((await runner.ok(home.join())).joined).toBe(false);
      for (const one of [laptop, runner]) {
        const usersOwn = join(one.home, ".git-credentials");
        expect(filesHolding(one.folder, home.password).filter((path) => path !== usersOwn)).toEqual(
          [],
        );
      }
    },
    CENTRAL,
  );

  promise("writes that race with share all reach the home", async (home) => {
    const [laptop, runner] = [home.machine(), home.machine()];
    await home.init(laptop);
    const writer = async (name: string) => {
      for (let turn = 0; turn < 5; turn++) await laptop.ok(["add", "notes", `${name} ${turn}`]);
    };
    await Promise.all([writer("one"), laptop.ok(home.share), writer("two"), writer("three")]);
    await runner.ok(home.join());
    expect(await notesOf(runner)).toHaveLength(15);
  });

  promise("two stores with one goal id are refused, and two goals share a home", async (home) => {
    const machines = await home.team(1);
    const rival = home.machine();
    await rival.init();
    for (const command of [home.share, home.join()]) {
      const outcome = await rival.run(command);
      expect([outcome.code, outcome.error.code]).toEqual([4, home.code("other_store")]);
    }
    await rival.ok(["add", "notes", "Still local"]);
    await rival.ok(["init", "--goal-id", "第二", "--goal", "Another goal"]);
    await rival.ok(home.share);
    expect(await notesOf(machines[0])).toEqual([]);
    const unknown = await rival.run(home.join("dem0"));
    expect([unknown.code, unknown.error.hint]).toEqual([2, "Its goals are: demo, 第二"]);
    expect(existsSync(join(rival.project, ".handoff", "dem0"))).toBe(false);
  });

  promise(
    "export then restore makes a local store, in place or elsewhere, and join undoes it",
    async (home) => {
      const machines = await home.team(2);
      const [laptop, runner] = machines;
      await laptop.ok(["add", "notes", "Shared"]);
      const file = runner.write("log.jsonl", (await runner.run(["export"])).stdout);
      const offline = { env: { HANDOFF_DATABASE_URL: "" } };
      await runner.ok(["--root", "copy", "restore", file], offline);
      await runner.ok(["--root", "copy", "add", "notes", "In the copy"], offline);

      const { warnings } = await runner.ok(["restore", file]);
      expect(warnings).toEqual([expect.stringContaining("now a local store")]);
      expect(warnings[0]).toEndWith(`: handoff-steward ${home.join().join(" ")}`);
      await laptop.ok(["add", "notes", "Later"]);
      expect(await notesOf(runner)).toEqual(["Shared"]);
      expect((await runner.ok(home.join())).joined).toBe(true);
      expect(await notesOf(runner)).toEqual(["Shared", "Later"]);
      expect((await runner.run(["--root", "copy", ...home.join()])).error.code).toBe(
        home.code("diverged"),
      );
      expect((await runner.ok(["--root", "copy", "show"])).notes).toHaveLength(2);
    },
  );

  promise("join brings back a replica that was deleted or damaged", async (home) => {
    const [laptop] = await home.team(1);
    await laptop.ok(["add", "notes", "Kept"]);
    writeFileSync(join(laptop.root, "steward.db"), "not a database");
    expect((await laptop.ok(home.join())).warnings).toEqual([
      expect.stringContaining("steward.db.kept-"),
    ]);
    rmSync(join(laptop.project, ".handoff"), { recursive: true });
    await laptop.ok(home.join());
    expect(await notesOf(laptop)).toEqual(["Kept"]);
  });

  promise("the library shares, joins and writes", async (home) => {
    const machines = [home.machine(), home.machine()];
    await home.init(machines[0]);
    const [one, other] = machines.map((sandbox) => new Steward({ env: sandbox.environment }));
    await one.share(home.input);
    await other.join({ goal_id: "demo", ...home.input });
    await Promise.all(
      numbered(40).map((proposal, index) => (index % 2 ? one : other).submit(proposal)),
    );
    expect((await one.status()).counts.notes).toBe(40);
    await Promise.all([one.close(), other.close()]);
  });
});
