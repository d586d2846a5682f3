import { expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { runningReaders } from "../../src/news/cursor.ts";
import { FILES } from "../../src/store/layout.ts";
import { connect } from "../support/mcp.ts";
import { until } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";
import { Crew } from "../team/crew.ts";

const door = (value) => ({
  section: "decisions",
  text: `The door is ${value}`,
  key: "door",
  value,
});
const listens = (crew, name) =>
  until(() => runningReaders(crew.store.root).some(({ reader }) => reader === name), name);

test("a wait for a case outlasts other news, and ends with the ruling, which is told once", async () => {
  const crew = await Crew.start();
  await crew.run("lead", "add", door("red"));
  const { escalation: id } = await crew.run("dev", "add", door("blue"));
  expect(await crew.run("dev", "wait", { id, timeout: 0 })).toMatchObject({ outcome: "timeout" });
  await crew.run("lead", "inbox send", { to: "dev", text: "Soon" });
  const waiting = crew.run("dev", "wait", { id: "e1" });
  await crew.run("ada", "resolve", { ids: [id], reject: true, by: "Ada" });
  expect(await waiting).toMatchObject({
    outcome: "rejected",
    escalation: { ruling: { by: "Ada" } },
    news: [{ kind: "ruling", id }, { kind: "message" }],
  });
  expect(await crew.text("dev", "wait", { id })).toBe("E-1 is closed: rejected, by Ada.");
});

test("a task has ended when it is cancelled or has failed for good, not when it will be retried", async () => {
  const crew = await Crew.start({ max_retries: 2 });
  const [id, other] = [await crew.add("Encode"), await crew.add("Upload")];
  const outcomes = [];
  while (outcomes.at(-1) !== "failed" && outcomes.length < 5) {
    await crew.run("dev", "task claim", { id });
    await crew.run("dev", "task fail", { id, reason: "No codec" });
    outcomes.push((await crew.run("lead", "wait", { id, timeout: 0 })).outcome);
  }
  expect([outcomes[0], outcomes.at(-1)]).toEqual(["timeout", "failed"]);
  expect(await crew.text("pi", "wait", { id })).toContain("failed, by dev.\n    | No codec");
  await crew.run("lead", "task cancel", { id: other, reason: "Not needed" });
  expect(await crew.text("pi", "wait", { id: other })).toContain(
    "cancelled, by lead.\n    | Not needed",
  );
});

test("what cannot be waited for is refused at once", async () => {
  const crew = await Crew.start();
  for (const id of ["E-9", "T-9"]) await crew.rejects("unknown_id", "dev", "wait", { id });
  for (const id of ["D-1", "60"]) await crew.rejects("bad_input", "dev", "wait", { id });
});

test("a reader whose cursor cannot be written still hears what comes while it waits", async () => {
  const crew = await Crew.start();
  writeFileSync(join(crew.store.root, FILES.readers), "");
  const waiting = crew.run("dev", "wait", { timeout: 5 });
  await crew.run("lead", "add", door("red"));
  expect(await waiting).toMatchObject({ outcome: "news", news: [{ id: "D-1" }] });
});

test("the command exits 3 at its timeout, and 0 on another process's write", async () => {
  const crew = await Crew.start();
  expect((await crew.sandbox.run(["wait", "--timeout", "0.05"])).code).toBe(3);
  const { finished } = crew.sandbox.start(["wait", "--as", "dev"]);
  await listens(crew, "dev");
  await crew.run("dev", "add", { section: "blockers", text: "Its own words are no news" });
  await crew.run("lead", "add", door("red"));
  const { code, stdout } = await finished;
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { outcome: "news", news: [{ id: "D-1" }] }]);
});

test("a wait that is cancelled, through any door, takes no news", async () => {
  const crew = await Crew.start();
  const { sandbox } = crew;
  await using server = await Served.start(sandbox);
  await using agent = await connect(sandbox);
  const library = (author) => new Steward({ env: sandbox.environment, author });
  const [aborted, closed] = [library("aborted"), library("closed")];
  const cancel = new AbortController();
  const { signal } = cancel;
  const waits = Promise.allSettled([
    aborted.wait({}, { signal }),
    closed.wait(),
    server.fetch("/v1/wait?as=http", { signal }),
    agent.client.callTool(
      { name: "team", arguments: { action: "wait", author_ref: "mcp" } },
      { signal },
    ),
  ]);
  const readers = ["aborted", "closed", "http", "mcp"];
  for (const reader of readers) await listens(crew, reader);
  cancel.abort();
  await closed.close();
  const cancelled = { status: "rejected", reason: { code: "cancelled" } };
  const failed = { status: "rejected" };
  expect(await waits).toMatchObject([cancelled, cancelled, failed, failed]);
  await Promise.all([server.get("/v1/status"), agent.client.listTools(), aborted.close()]);

  const later = agent.call("team", { action: "wait", author_ref: "later" });
  await listens(crew, "later");
  await crew.run("lead", "add", door("red"));
  expect(await later).toMatchObject({ outcome: "news", news: [{ id: "D-1" }] });
  // Long enough for a wait that had gone on to look again.
  await Bun.sleep(250);
  for (const reader of readers)
    expect([reader, (await crew.run(reader, "news")).news.length]).toEqual([reader, 1]);
});
