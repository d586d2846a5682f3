import { describe, expect, test } from "bun:test";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Crew, HOUR } from "./crew.ts";

const texts = ({ messages, entries }) => (messages ?? entries).map(({ text }) => text);

describe("the inbox", () => {
  test("a message is in each brief of its recipient until it is read", async () => {
    const crew = await Crew.start();
    await crew.run("claude", "inbox send", { to: "Codex", text: "The schema is frozen" });
    for (const reader of ["codex:session-1", "codex:session-1", "codex:session-2"]) {
      expect(await crew.brief(reader)).toContain("M-1 `claude`: The schema is frozen");
    }
    for (const other of ["claude", "codex2", "pi:codex"])
      expect(await crew.brief(other)).not.toContain("M-1");
    expect(texts(await crew.run("codex:session-1", "inbox list"))).toEqual([
      "The schema is frozen",
    ]);
    expect(texts(await crew.run("codex:session-1", "inbox read"))).toEqual([
      "The schema is frozen",
    ]);
    expect(await crew.brief("codex:session-1")).not.toContain("M-1");
    expect((await crew.run("codex:session-2", "inbox list", { all: true })).messages).toMatchObject(
      [{ read_by: "codex:session-1" }],
    );
  });

  test("neither another session nor a subagent takes a session's messages", async () => {
    const crew = await Crew.start();
    await crew.run("claude", "inbox send", { to: "codex:1", text: "For you alone" });
    for (const other of ["codex", "codex:2", "codex:1:sub"])
      expect(texts(await crew.run(other, "inbox read"))).toEqual([]);
    expect((await crew.run("codex:1", "inbox list")).unread).toBe(1);
  });

  test("reading marks only what it shows", async () => {
    const crew = await Crew.start();
    for (const text of ["a", "b", "c", "a"])
      await crew.run("claude", "inbox send", { to: "pi", text, request_id: text });
    const first = await crew.run("pi", "inbox read", { limit: 2 });
    expect([texts(first), first.unread]).toEqual([["a", "b"], 1]);
    expect(texts(await crew.run("pi", "inbox read"))).toEqual(["c"]);
    const { next } = await crew.run("pi", "inbox list", { all: true, limit: 1 });
    expect(texts(await crew.run("pi", "inbox list", { all: true, after: next }))).toEqual([
      "b",
      "c",
    ]);
  });
});

test("the journal has an entry for each closed task, and is searched, filtered and paged", async () => {
  const crew = await Crew.start();
  const notes = ["Moved the fixtures out of CI", "缓存改用Redis了", "Hit 100% of the quota"];
  for (const text of notes) await crew.run("codex:1", "journal add", { text });
  await crew.run("dev", "task done", {
    id: await crew.add("Encode thumbnails"),
    result: "Uses the fixtures",
  });
  const found = async (filter) =>
    (await crew.run("lead", "journal list", filter)).entries.map(({ id }) => id).join();
  expect(await found({ search: "fixture" })).toBe("J-4,J-1");
  expect(await found({ search: "moving fixtures" })).toBe("J-1");
  expect(await found({ search: "thumbnail" })).toBe("J-4");
  for (const search of ["缓存", "存", "redis"]) expect(await found({ search })).toBe("J-2");
  expect(await found({ search: "%" })).toBe("J-3");
  expect(await found({ task: "T-1" })).toBe("J-4");
  expect(await found({ author: "codex" })).toBe("J-3,J-2,J-1");
  expect(await found({ after: (await crew.run("lead", "journal list", { limit: 3 })).next })).toBe(
    "J-1",
  );
  const { results } = await crew.run("lead", "search", { text: "fixtures" });
  expect(results.map(({ id }) => id).sort()).toEqual(["J-1", "J-4", "T-1"]);
});

test("in a crowded store the brief keeps its limit, leads with the own task and counts what it left out", async () => {
  const crew = await Crew.start();
  const long = (at) => `${at} ${"很长的标题".repeat(90)}`;
  await Promise.all(
    Array.from({ length: 60 }, (_, at) => [
      crew.add(long(at)),
      crew.run("lead", "inbox send", { to: "dev", text: long(at).repeat(20) }),
      crew.dispatch("dev", "pi", { task: long(at) }),
    ]).flat(),
  );
  const { id } = await crew.run("dev", "task claim");
  const brief = await crew.brief("dev");
  expect(Buffer.byteLength(brief)).toBeLessThan(8000);
  expect(brief.slice(0, 2000)).toContain(`## Your task\n- ${id} (claim 1`);
  const shown = (title) => brief.split(`## ${title}`)[1].split("\n\n")[0];
  for (const [title, total] of [
    ["Unread", 60],
    ["Dispatches for you", 60],
    ["Ready work", 59],
  ]) {
    expect(shown(title).match(/^- /gm).length + Number(/_(\d+) more/.exec(shown(title))[1])).toBe(
      total,
    );
  }
});

describe("a takeover", () => {
  async function handedOver(...mode) {
    const crew = await Crew.start();
    crew.time = Date.now() - HOUR;
    await crew.add("Held", { assign: "claude" });
    await crew.add("Assigned", { assign: "claude:1" });
    await crew.add("For any session", { assign: "claude" });
    await crew.run("claude:1", "task claim");
    const sent = await crew.dispatch("claude:1", "pi");
    for (const to of ["claude:1", "claude", "claude:2"])
      await crew.run("lead", "inbox send", { to, text: `To ${to}` });
    await crew.sandbox.ok([
      "handoff",
      "create",
      ...mode,
      "--next",
      "Go on",
      "--check",
      "true",
      "--as",
      "claude:1",
    ]);
    const { inherited } = await crew.sandbox.ok(["handoff", "accept", "H-1", "--as", "codex:1"]);
    crew.time = Date.now();
    return { crew, sent, inherited };
  }

  test("passes on claims, open dispatches and unread messages", async () => {
    const { crew, sent, inherited } = await handedOver();
    expect(inherited).toEqual(["T-1", "T-2", "T-4", "M-1", "M-2"]);
    crew.time += 1.5 * HOUR;
    await crew.refuses("not_holder", "claude:1", "task done", { id: "T-1" });
    expect(await crew.ids({ mine: true }, "codex:1")).toEqual(["T-1", "T-2"]);
    await crew.giveBack("pi", sent);
    expect(texts(await crew.run("codex:1", "inbox read"))).toEqual([
      "To claude:1",
      "To claude",
      "Two leaks",
    ]);
    await crew.refuses("not_dispatcher", "claude:1", "dispatch close", { id: sent.id });
    await crew.run("codex:1", "dispatch close", { id: sent.id });
    await crew.run("codex:1", "task done", { id: "T-1" });
    for (const as of ["claude:1", "codex:1"])
      await crew.refuses("own_gate", as, "task gate", { id: "T-1", verdict: "passed" });
    await crew.expectSound();
  });

  test("of a slice passes on nothing", async () => {
    const { crew, inherited } = await handedOver("--mode", "2", "--merge-back", "Tests pass");
    expect(inherited).toEqual([]);
    expect((await crew.task("T-1")).holder).toBe("claude:1");
  });
});

describe("redact", () => {
  function everyByte(folder) {
    const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
    return paths
      .map((path) => (statSync(path).isFile() ? readFileSync(path, "latin1") : ""))
      .join();
  }

  test("erases a task's, a dispatch's, a message's and an entry's words wherever they were copied", async () => {
    const crew = await Crew.start({ max_retries: 0 });
    const word = (name) => `hunter2 ${name}`;
    await crew.add(word("title"), { description: word("description"), ref: [word("ref")] });
    await crew.run("dev", "task handoff", {
      id: "T-1",
      to: "qa",
      title: "QA",
      result: word("result"),
      check: [": hunter2"],
    });
    await crew.run("qa", "task gate", {
      id: "T-1",
      verdict: "failed",
      reason: word("verdict"),
      rework: true,
    });
    const packet = {
      context: word("context"),
      task: word("task").repeat(40),
      boundaries: word("limits"),
      return_format: word("format"),
    };
    const sent = await crew.dispatch("claude", "codex", packet);
    await crew.giveBack("codex", sent, { result: word("answer") });
    await crew.run("claude", "dispatch close", { id: sent.id, remarks: word("remarks") });
    const message = await crew.run("pi", "inbox send", { to: "qa", text: word("message") });
    const entry = await crew.run("pi", "journal add", { text: word("note") });
    await crew.stores.close();
    expect(everyByte(crew.sandbox.folder)).toContain("hunter2");
    for (const id of ["T-1", sent.id, message.id, entry.id])
      await crew.run("lead", "redact", { id });
    await crew.stores.close();
    expect(everyByte(crew.sandbox.folder).match(/.{0,40}hunter2.{0,40}/g)).toBeNull();
    expect(await crew.task("T-1")).toMatchObject({
      title: "[redacted]",
      status: "failed",
      handed_to: "T-2",
    });
    await crew.expectSound();
  });

  test("a text that equals an id or a name takes no dependency, assignee or target with it", async () => {
    const crew = await Crew.start();
    await crew.add("First");
    await crew.add("Review", { reviews: "T-1", assign: "qa" });
    await crew.dispatch("lead", "qa", { persist: ["memory"], mode: "independent" });
    for (const text of ["T-1", "qa", "memory", "../.."]) {
      await crew.run("lead", "redact", { id: (await crew.run("pi", "journal add", { text })).id });
    }
    expect(await crew.task("T-2")).toMatchObject({
      status: "blocked",
      blocked_by: ["T-1"],
      reviews: "T-1",
      assignee: "qa",
    });
    expect(await crew.run("qa", "dispatch show", { id: "T-3" })).toMatchObject({
      persist: ["memory"],
      root: crew.sandbox.project,
    });
    expect((await crew.run("qa", "inbox list")).unread).toBe(1);
  });
});
