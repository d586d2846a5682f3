import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import {
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import {
  POSTGRES,
  range,
  seeded,
  storeWithConflict,
  texts,
  unprivileged,
} from "../support/steps.ts";

const databaseOf = (box: Sandbox) => join(box.root, "steward.db");

function tamper(box: Sandbox, statement: string) {
  using database = new Database(databaseOf(box));
  database.exec(statement);
}

test("300 kills at random moments lose nothing acknowledged, and retries add nothing twice", async () => {
  const box = await Sandbox.withStore();
  const add = (name: string) => ["add", "notes", `Note ${name}`, "--request-id", name];
  const acknowledged = new Map<string, string>();
  const sent: string[] = [];
  let kills = 0;
  const workers = range(4).map(async (worker) => {
    const random = seeded(worker + 1);
    // The window follows the machine's speed, so that kills keep landing late in a process's life.
    let windowMs = 40;
    while (kills < 300 || acknowledged.size < 50) {
      const name = `n${sent.length}`;
      sent.push(name);
      const { child, finished } = box.start(add(name));
      const timer = setTimeout(() => child.kill("SIGKILL"), windowMs * (0.3 + 0.7 * random()));
      const { code, stdout, stderr } = await finished;
      clearTimeout(timer);
      expect([code ?? 0, stderr]).toEqual([0, ""]);
      if (stdout) acknowledged.set(name, JSON.parse(stdout).entry);
      if (code === null) kills += 1;
      windowMs *= code === null ? 1.06 : 0.85;
    }
  });
  await Promise.all(workers);
  const survivors = new Map((await box.ok(["show"])).notes.map(({ id, text }) => [id, text]));
  for (const [name, id] of acknowledged) expect(survivors.get(id)).toBe(`Note ${name}`);
  expect((await box.ok(["verify"])).ok).toBe(true);

  const retried = await box.submit(
    sent.map((name) => ({ section: "notes", content: `Note ${name}`, request_id: name })),
  );
  expect(retried.code).toBe(0);
  expect(texts((await box.ok(["show"])).notes).sort()).toEqual(
    sent.map((name) => `Note ${name}`).sort(),
  );
  expect(
    (await box.run(["history"])).lines.filter(({ type }) => type === "proposal_submitted"),
  ).toHaveLength(sent.length);
  expect((await box.ok(["escalations"])).escalations).toEqual([]);
  const spare = join(box.home, ".local/state/handoff-steward/spare");
  const copy = readdirSync(spare).find((name) => name.endsWith(".jsonl"));
  expect(readFileSync(join(spare, copy), "utf8").split("\n")).toHaveLength(
    (await box.ok(["verify"])).events + 1,
  );
}, 300_000);

test("while a writer is stuck in its commit, reads answer from canonical.json, and the next writer waits", async () => {
  const box = await storeWithConflict();
  const holder = new Database(databaseOf(box));
  holder.exec("BEGIN EXCLUSIVE");
  const waiting = box.ok(["add", "notes", "Patient"]);
  expect(await box.ok(["status"])).toMatchObject({
    version: 1,
    pending_escalations: 1,
    stale: true,
  });
  expect(await box.ok(["show"])).toMatchObject({ decisions: [{ text: POSTGRES }], stale: true });
  holder.close();
  expect(await waiting).toMatchObject({ entry: "R-1" });
});

test("a full disk fails cleanly, and the store goes on afterwards", async () => {
  const box = await storeWithConflict();
  const blocks = Math.ceil(statSync(databaseOf(box)).size / 512);
  const prefix = ["/bin/sh", "-c", `trap '' XFSZ; ulimit -f ${blocks}; exec "$@"`, "sh"];
  const long = range(4000)
    .map((index) => `w${index}`)
    .join(" ");
  const { code, stdout, error } = await box.run(["add", "notes", long], { prefix });
  expect([code, stdout, error.code]).toEqual([1, "", "disk_full"]);
  expect(await box.ok(["verify"])).toMatchObject({ ok: true, version: 1 });
  expect(await box.ok(["add", "notes", long])).toMatchObject({ entry: "R-1" });
});

test("a read-only store reads, and a write names the path to allow", async () => {
  const box = await storeWithConflict();
  const options = unprivileged(box);
  execFileSync("chmod", ["-R", "a+rX,a-w", box.project, box.home]);
  try {
    for (const read of ["status", "show", "escalations", "verify"])
      expect(await box.ok([read], options)).not.toHaveProperty("stale");
    expect((await box.ok(["search", "state"], options)).results).toHaveLength(1);
    const { code, error } = await box.run(["add", "notes", "Blocked"], options);
    expect([code, error.code]).toEqual([1, "read_only"]);
    expect(error.hint).toContain(box.root);
  } finally {
    execFileSync("chmod", ["-R", "u+w", box.project, box.home]);
  }
});

describe("damage", () => {
  const WRECKS = {
    emptied: (file: string) => truncateSync(file, 0),
    "cut short": (file: string) => truncateSync(file, 6000),
    overwritten: (file: string) => writeFileSync(file, "<<<<<<< HEAD\n".repeat(400)),
    deleted: (file: string) => rmSync(file),
  };

  test.each(Object.keys(WRECKS))(
    "a log that was %s never looks like an empty store, and is restored",
    async (how) => {
      const box = await storeWithConflict();
      const before = await box.ok(["verify"]);
      WRECKS[how](databaseOf(box));
      const bytes = () => existsSync(databaseOf(box)) && readFileSync(databaseOf(box), "hex");
      const wreck = bytes();
      for (const command of [
        ["status"],
        ["show", "--json"],
        ["add", "notes", "x"],
        ["init", "--goal-id", "demo", "--goal", "x"],
      ]) {
        const { code, error } = await box.run(command);
        expect([code, error.code, error.message]).toEqual([
          1,
          "damaged",
          expect.stringContaining("steward.db"),
        ]);
      }
      const { code, json } = await box.run(["verify", "--repair"]);
      expect([code, json.ok, bytes()]).toEqual([1, false, wreck]);
      await box.ok(["restore", /restore (\S+)/.exec(json.hint)[1]]);
      expect(await box.ok(["verify"])).toEqual(before);
    },
  );

  test.each([
    [
      "UPDATE events SET payload = replace(payload, 'PostgreSQL', 'Oracle') WHERE seq = 3",
      "event 3",
    ],
    ["UPDATE events SET author = 'Ada' WHERE seq = 4", "event 4"],
    ["DELETE FROM events WHERE seq = 5", "event 5"],
    ["DELETE FROM events WHERE seq > 5", "event 5"],
  ])("a changed log is named, and no repair hides it: %s", async (statement, named) => {
    const box = await storeWithConflict();
    tamper(box, statement);
    const { code, json } = await box.run(["verify", "--repair"]);
    expect([code, json.problems[0].problem]).toEqual([1, expect.stringContaining(named)]);
  });

  test.each([
    "DELETE FROM entries",
    "DROP TABLE escalations",
    "UPDATE counters SET last = 0",
    "DELETE FROM postings",
  ])("--repair rebuilds the views from the log: %s", async (statement) => {
    const box = await storeWithConflict();
    const before = await box.ok(["show"]);
    tamper(box, statement);
    expect((await box.run(["verify"])).code).toBe(1);
    expect((await box.ok(["verify", "--repair"])).ok).toBe(true);
    expect(await box.ok(["show"])).toEqual(before);
    expect((await box.ok(["add", "decisions", "Logs are kept for a year"])).entry).toBe("D-2");
  });

  test("a newer format is refused by name, untouched", async () => {
    const box = await storeWithConflict();
    tamper(box, "PRAGMA user_version = 99");
    const before = readFileSync(databaseOf(box), "hex");
    for (const command of [["status"], ["add", "notes", "x"], ["verify", "--repair"]]) {
      const { code, error } = await box.run(command);
      expect([code, error.message]).toEqual([1, expect.stringContaining("format 99")]);
    }
    expect(readFileSync(databaseOf(box), "hex")).toBe(before);
  });
});
