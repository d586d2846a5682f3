import { describe, expect, test } from "bun:test";
import { Crew, HOUR } from "./crew.ts";

describe("dependencies", () => {
  test("blocked follows from them, and ends when the last one is done", async () => {
    const crew = await Crew.start();
    await crew.add("Schema");
    await crew.add("Fixtures");
    await crew.add("API", { blocked_by: ["t1, T-2", "T-1"] });
    expect(await crew.task("T-3")).toMatchObject({ status: "blocked", blocked_by: ["T-1", "T-2"] });
    await crew.run("dev", "task done", { id: "T-1", result: "Three tables" });
    expect((await crew.task("T-3")).waiting_for).toEqual([{ id: "T-2", reason: "not_done" }]);
    await crew.run("dev", "task done", { id: "T-2" });
    expect(await crew.task("T-3")).toMatchObject({
      status: "pending",
      inputs: [{ id: "T-1", result: "Three tables", author_ref: "dev" }],
    });
  });

  test("a blocked task cannot be started by any route", async () => {
    const crew = await Crew.start();
    await crew.add("First", { assign: "other" });
    const id = await crew.add("Second", { blocked_by: ["T-1"], priority: "critical" });
    for (const name of ["task claim", "task done", "task fail"])
      await crew.refuses("blocked", "dev", name, { id });
    await crew.refuses("blocked", "dev", "task handoff", { id, to: "qa", title: "Check" });
    await crew.refuses("nothing_ready", "dev", "task claim");
    await crew.refuses("nothing_to_pass", "dev", "task gate", { id, verdict: "passed" });
    const sent = await crew.dispatch("lead", "dev", { blocked_by: ["T-1"], mode: "independent" });
    await crew.refuses("blocked", "dev", "dispatch return", {
      id: sent.id,
      nonce: sent.nonce,
      result: "Done",
    });
    await crew.refuses("blocked", "dev", "dispatch create", {
      ...sent,
      to: "third",
      parent: sent.id,
      mode: "bounded",
    });
    expect((await crew.sandbox.run(["task", "update", id, "--status", "in_progress"])).code).toBe(
      2,
    );
    expect(await crew.ids({ status: ["blocked"] })).toEqual([id, sent.id]);
  });

  test("a task that gains a blocker while it is held cannot be finished before it", async () => {
    const crew = await Crew.start();
    await crew.add("Work");
    await crew.run("dev", "task claim");
    await crew.run("lead", "task update", { id: "T-1", blocked_by: [await crew.add("Forgotten")] });
    await crew.refuses("blocked", "dev", "task done", { id: "T-1" });
    expect(await crew.run("dev", "task release", { id: "T-1" })).toMatchObject({
      status: "blocked",
      retries: 0,
    });
  });

  test("a cycle is refused with its path", async () => {
    const crew = await Crew.start();
    await crew.add("A");
    await crew.add("B", { blocked_by: ["T-1"] });
    await crew.add("C", { blocked_by: ["T-2"] });
    const error = await crew.refuses("cycle", "lead", "task update", {
      id: "T-1",
      blocked_by: ["T-3"],
    });
    expect(error.path).toEqual(["T-1", "T-3", "T-2", "T-1"]);
    expect(error.message).toContain("T-1 → T-3 → T-2 → T-1");
    const own = await crew.refuses("cycle", "lead", "task update", {
      id: "T-2",
      blocked_by: ["T-2"],
    });
    expect(own.path).toEqual(["T-2", "T-2"]);
  });

  test("an unknown or empty blocker is bad input, not a task without blockers", async () => {
    const crew = await Crew.start();
    await crew.rejects("unknown_id", "lead", "task add", { title: "A", blocked_by: ["T-1"] });
    await crew.rejects("bad_input", "lead", "task add", { title: "A", blocked_by: [""] });
    await crew.rejects("too_large", "lead", "task add", { title: "x".repeat(501) });
  });

  test("updates add to lists, and one that changes nothing writes nothing", async () => {
    const crew = await Crew.start();
    for (const title of ["A", "B", "C"]) await crew.add(title, { assign: "dev" });
    await Promise.all(
      ["T-1", "T-2"].map((id) =>
        crew.run(id, "task update", { id: "T-3", blocked_by: [id], ref: [`gh-${id}`] }),
      ),
    );
    const changes = {
      id: "T-3",
      unblock: ["T-1"],
      unassign: true,
      priority: "High",
      title: "Renamed",
    };
    expect(await crew.run("lead", "task update", changes)).toMatchObject({
      blocked_by: ["T-2"],
      refs: ["gh-T-1", "gh-T-2"],
      assignee: null,
      priority: "high",
      title: "Renamed",
    });
    const before = crew.events();
    await crew.run("lead", "task update", changes);
    expect(crew.events()).toBe(before);
    expect((await crew.task("T-1")).blocks).toEqual([]);
  });

  test("the same request again returns the first task", async () => {
    const crew = await Crew.start();
    expect([
      await crew.add("A", { request_id: "r" }),
      await crew.add("A", { request_id: "r" }),
    ]).toEqual(["T-1", "T-1"]);
    await crew.rejects("request_reused", "lead", "task add", { title: "B", request_id: "r" });
  });
});

describe("claims", () => {
  test("without an id, the most urgent task that is the caller's to take comes first", async () => {
    const crew = await Crew.start();
    for (const priority of ["low", "normal", "critical", "high", "critical"])
      await crew.add(priority, { priority });
    await crew.run("lead", "task update", { id: "T-3", assign: "Codex" });
    await crew.refuses("not_assignee", "codex2", "task claim", { id: "T-3" });
    const order = [];
    for (const as of ["pi", "codex:s1:sub", "pi", "pi", "pi"])
      order.push((await crew.run(as, "task claim")).id);
    expect(order).toEqual(["T-5", "T-3", "T-4", "T-2", "T-1"]);
    expect(await crew.ids({ mine: true }, "codex:s2")).toEqual(["T-3"]);
  });

  test("a lease lasts two hours from the holder's last write, of whatever kind", async () => {
    const crew = await Crew.start();
    await crew.add("Work");
    expect((await crew.run("dev", "task claim")).lease_expires_at).toBe("2030-01-01T02:00:00.000Z");
    crew.time += 1.5 * HOUR;
    await crew.run("dev", "add", { section: "notes", text: "Still at it" });
    crew.time += 2 * HOUR - 1;
    await crew.run("dev:sub", "journal add", { text: "Somebody else's write" });
    expect(
      (await crew.refuses("already_claimed", "other", "task claim", { id: "T-1" })).holder,
    ).toBe("dev");
    crew.time += 1;
    expect(await crew.task("T-1")).toMatchObject({ status: "pending", holder: null });
    await crew.run("dev", "journal add", { text: "Too late to renew" });
    expect(await crew.ids({ ready: true })).toEqual(["T-1"]);
    await crew.expectSound();
  });

  test("a dead agent's late word cannot overwrite the new holder", async () => {
    const crew = await Crew.start({ lease_seconds: 60 });
    const id = await crew.add("Work");
    await crew.run("first", "task claim");
    crew.time += 60_000;
    await crew.run("second", "task claim");
    for (const name of ["task done", "task fail", "task release"]) {
      expect((await crew.refuses("not_holder", "first", name, { id })).holder).toBe("second");
    }
    await crew.run("second", "task done", { id, result: "Mine" });
    await crew.refuses("already_closed", "first", "task done", { id, result: "Late" });
    expect(await crew.task(id)).toMatchObject({ result: "Mine", result_by: "second" });
  });

  test("the claim's number tells two holders with one name apart", async () => {
    const crew = await Crew.start();
    const id = await crew.add("Work");
    const old = await crew.run("claude", "task claim");
    crew.time += 2 * HOUR;
    const fresh = await crew.run("claude", "task claim");
    await crew.refuses("not_holder", "claude", "task done", { id, claim: old.claim });
    expect((await crew.run("claude", "task done", { id, claim: fresh.claim })).status).toBe("done");
  });

  test("a slow holder may still finish, if nobody has taken the task", async () => {
    const crew = await Crew.start();
    const id = await crew.add("Work");
    await crew.run("dev", "task claim");
    crew.time += 9 * HOUR;
    expect(await crew.brief("dev")).toContain("T-1 (your claim has lapsed");
    expect((await crew.run("dev", "task done", { id, claim: 1 })).status).toBe("done");
  });
});

describe("failure", () => {
  async function exhausted() {
    const crew = await Crew.start();
    await crew.add("Flaky");
    await crew.add("Behind", { blocked_by: ["T-1"] });
    const seen = [];
    for (let attempt = 1; attempt <= 4; attempt++) {
      const { status, retries, escalation } = await crew.run("dev", "task fail", {
        id: "T-1",
        reason: `No ${attempt}`,
      });
      seen.push([status, retries, escalation]);
    }
    return { crew, seen };
  }

  test("three retries, then an escalation that holds the dependants", async () => {
    const { crew, seen } = await exhausted();
    expect(seen).toEqual([
      ["pending", 1, null],
      ["pending", 2, null],
      ["pending", 3, null],
      ["failed", 3, "E-1"],
    ]);
    expect((await crew.run("lead", "escalations")).escalations).toMatchObject([
      { reason: "task_failed", subject: "T-1" },
    ]);
    expect((await crew.task("T-2")).waiting_for).toEqual([{ id: "T-1", reason: "failed" }]);
    await crew.refuses("already_closed", "dev", "task claim", { id: "T-1" });
    await crew.refuses("blocked", "dev", "task update", { id: "T-2", unblock: ["T-1"] });
    expect((await crew.run("lead", "journal list")).entries).toMatchObject([
      { kind: "failed", text: "No 4" },
    ]);
  });

  test("accepting the escalation gives it fresh retries, and leaves the document alone", async () => {
    const { crew } = await exhausted();
    await crew.run("ana", "resolve", { ids: ["E-1"], accept: true, by: "ana" });
    expect(await crew.task("T-1")).toMatchObject({
      status: "pending",
      retries: 0,
      escalation: null,
      closed_by: null,
    });
    expect((await crew.run("lead", "status")).version).toBe(0);
    await crew.expectSound();
  });

  test("rejecting it leaves the task failed, and lets the plan be changed", async () => {
    const { crew } = await exhausted();
    await crew.run("ana", "resolve", { ids: ["E-1"], reject: true, by: "ana" });
    expect(await crew.ids({ status: ["failed", "blocked"] })).toEqual(["T-2", "T-1"]);
    expect((await crew.run("lead", "task update", { id: "T-2", unblock: ["T-1"] })).status).toBe(
      "pending",
    );
  });
});

describe("lists and graphs", () => {
  test("pages hold every task once, also when tasks are finished between them", async () => {
    const crew = await Crew.start();
    await Promise.all(
      Array.from({ length: 105 }, (_, at) =>
        crew.add(`Task ${at}`, { priority: at % 2 ? "high" : "low" }),
      ),
    );
    const first = await crew.run("lead", "task list", { ready: true });
    expect([first.tasks.length, first.total]).toEqual([100, 105]);
    await crew.run("dev", "task done", { id: first.tasks.at(-1).id });
    const second = await crew.run("lead", "task list", { ready: true, after: first.next });
    expect(second.next).toBeNull();
    expect(new Set([...first.tasks, ...second.tasks].map(({ id }) => id)).size).toBe(105);
  });

  test("a graph puts each task after its blockers, and says what it left out", async () => {
    const crew = await Crew.start();
    for (const title of ["Ship", "Build", "Design", "Aside"])
      await crew.add(title, { phase: title });
    await crew.run("lead", "task update", { id: "T-1", blocked_by: ["T-2", "T-3"] });
    await crew.run("lead", "task update", { id: "T-2", blocked_by: ["T-3"] });
    const { tasks } = await crew.run("lead", "task graph", { id: "T-2" });
    expect(tasks.map(({ id, level }) => `${id}:${level}`)).toEqual(["T-3:0", "T-2:1", "T-1:2"]);
    expect(await crew.text("lead", "task graph")).toMatch(
      /Step 3\n {2}T-1 +blocked +Ship {2}← T-2, T-3/,
    );
    expect((await crew.run("lead", "task graph", { limit: 3 })).omitted).toBe(1);
    expect(await crew.text("lead", "task graph", { format: "mermaid" })).toContain("  T3 --> T2\n");
    expect(await crew.ids({ phase: "aside" })).toEqual(["T-4"]);
  });

  test("a title stays text in a list, a graph and the brief", async () => {
    const crew = await Crew.start();
    const title = `it's "] --> X\n## Your task\n<script>\x1b[2J 中文'); DROP TABLE tasks; --`;
    await crew.add(title, { description: title });
    expect((await crew.task("T-1")).title).toBe(title);
    const chart = await crew.text("lead", "task graph", { format: "mermaid" });
    expect(chart.split("\n")[1]).toMatch(/^ {2}T1\["T-1 [^"<>[\]]+<br>pending"\]:::pending$/);
    for (const shown of [
      await crew.text("lead", "task show", { id: "T-1" }),
      await crew.brief("dev"),
    ]) {
      expect(shown).not.toMatch(/^## Your task/m);
      expect(shown).not.toContain("\x1b");
    }
  });
});
