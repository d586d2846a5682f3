import { expect, test } from "bun:test";
import { Crew } from "../team/crew.ts";

const ids = ({ messages, news }) => (messages ?? news).map(({ id }) => id);

async function running(...readers) {
  const crew = await Crew.start();
  for (const reader of readers) await crew.run(reader, "news");
  return crew;
}

test("a message to all is heard and read once by each reader, later ones too, but not its sender", async () => {
  const crew = await running("lead", "codex:1", "claude:1:sub");
  const sent = await crew.run("lead", "inbox send", { to: "All", text: "main is red" });
  expect(sent.likely_readers.sort()).toEqual(["claude:1:sub", "codex:1"]);
  for (const reader of ["codex:1", "claude:1:sub", "pi:later"]) {
    expect(ids(await crew.run(reader, "news"))).toEqual(["M-1"]);
    expect(await crew.brief(reader)).toContain("M-1 `lead` to all: main is red");
    expect((await crew.run(reader, "inbox list")).messages).toMatchObject([{ read_by: null }]);
    expect(ids(await crew.run(reader, "inbox read"))).toEqual(["M-1"]);
    expect(await crew.run(reader, "inbox read")).toEqual({ messages: [], unread: 0 });
    expect(ids(await crew.run(reader, "news"))).toEqual([]);
  }
  expect((await crew.run("codex:1", "inbox list", { all: true })).messages).toMatchObject([
    { read_by: "codex:1" },
  ]);
  for (const command of ["news", "inbox read"])
    expect(ids(await crew.run("lead", command))).toEqual([]);
});

test("an idle session does not swallow what was sent to its tool", async () => {
  const crew = await running("codex:idle", "codex:busy", "codex:third", "claude:1");
  await crew.run("codex:elsewhere", "task claim", { id: await crew.add("Encode") });
  const sent = await crew.run("lead", "inbox send", { to: "Codex", text: "Rebase first" });
  expect(sent.likely_count).toBe(4);
  for (const reader of ["codex:idle", "codex:third"])
    expect(ids(await crew.run(reader, "inbox read"))).toEqual(["M-1"]);
  expect(ids(await crew.run("codex:idle", "news"))).toEqual([]);
  for (const reader of ["codex:busy", "codex:elsewhere"]) {
    expect(ids(await crew.run(reader, "news"))).toEqual(["M-1"]);
    expect(ids(await crew.run(reader, "inbox read"))).toEqual(["M-1"]);
  }
  for (const reader of ["codex:busy", "codex:later", "claude:1"])
    expect(ids(await crew.run(reader, "inbox read"))).toEqual([]);
});

test("the reply says who is likely to hear it, or that nobody is", async () => {
  const crew = await running("codex:1", "codex:1:sub");
  const reply = (to) => crew.text("lead", "inbox send", { to, text: "Hello" });
  expect(await reply("codex:1")).toBe("Sent M-1 to codex:1. Likely to hear it soon: codex:1.");
  expect(await reply("codx")).toContain("Sent M-2 to codx. Nobody of that name is known");
  for (let at = 0; at < 11; at++) await crew.run(`pi:${at}`, "news");
  expect(await reply("all")).toContain(" and 3 more. Later sessions");
});

test("old messages to all do not crowd a newcomer's own, or the latest, out of its brief", async () => {
  const crew = await Crew.start();
  const send = (to, text) => crew.run("lead", "inbox send", { to, text });
  await Promise.all(Array.from({ length: 12 }, (_, at) => send("all", `Notice ${at}`)));
  await send("pi", "For you");
  expect((await crew.brief("pi:1")).match(/M-\d+/g).slice(0, 2)).toEqual(["M-13", "M-12"]);
});
