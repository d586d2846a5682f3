import { describe, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { FEATURES, VIEWS } from "../../src/catalog/features.ts";
import { toLine } from "../../src/store/log.ts";
import { Store } from "../../src/store/store.ts";
import { VIEWS_VERSION, Views } from "../../src/store/views.ts";
import { JevStandIn } from "../support/jev-stand-in.ts";
import { digestOf, LATER_EVENTS, query, rowAfter, versionsOf } from "../support/logs.ts";
import { RELEASED } from "../support/released.ts";
import { REPOSITORY, Sandbox } from "../support/sandbox.ts";
import { unprivileged } from "../support/steps.ts";

const FORMAT_1 = { format: 1, views: 2 };
const FORMAT_2 = { format: 2, views: VIEWS_VERSION };

async function releasedStore(env = {}) {
  const box = new Sandbox(env);
  await box.ok(["init", "--goal-id", "demo", "--goal", "Ship it", "--judge", "local"], RELEASED);
  await box.ok(["add", "decisions", "State storage uses PostgreSQL"], RELEASED);
  return box;
}

/** Its views are older than the released ones. */
function frozenStore() {
  const box = new Sandbox();
  box.env.HANDOFF_STORE = box.root;
  mkdirSync(box.root, { recursive: true });
  const frozen = join(REPOSITORY, "tests", "fixtures", "format-1", "steward.db");
  copyFileSync(frozen, join(box.root, "steward.db"));
  return box;
}

function expectUpgrade({ code, error }, named) {
  expect([code, error.code]).toEqual([1, "newer_format"]);
  expect(error.message).toContain(named);
  expect(error.hint).toContain("Upgrade");
}

describe.each([
  ["as released", releasedStore],
  ["with older views", frozenStore],
])("a format-1 store %s", (_, make) => {
  test("is read without a byte of it changing", async () => {
    const box = await make();
    const before = digestOf(box);
    const reads = ["status", "show", "history", "search state", "export", "task list", "verify"];
    for (const line of [...reads, "watch --once", "config set judge local"]) {
      const { code, stderr } = await box.run(line.split(" "));
      expect([line, code, digestOf(box)], stderr).toEqual([line, 0, before]);
    }
    const input = JSON.stringify({ session_id: "one", cwd: box.project, source: "startup" });
    const hook = await box.run(["hook", "session-start"], { input });
    expect([hook.code, hook.stderr]).toEqual([0, ""]);
    expect((await box.run(["doctor"])).stdout).toContain("demo");
    expect(digestOf(box)).toBe(before);
  });

  test("is read from a read-only folder", async () => {
    const box = await make();
    const options = unprivileged(box);
    execFileSync("chmod", ["-R", "a+rX,a-w", box.project, box.home]);
    try {
      for (const read of ["status", "show", "verify"]) {
        expect(await box.ok([read], options)).not.toHaveProperty("stale");
      }
      expect((await box.ok(["search", "state"], options)).results).not.toBeEmpty();
    } finally {
      execFileSync("chmod", ["-R", "u+w", box.project, box.home]);
    }
  });

  test("is raised by its first write, once", async () => {
    const box = await make();
    const before = await box.ok(["verify"]);
    await box.ok(["config", "set", "max_retries", "5"]);
    await box.ok(["config", "set", "max_retries", "6"]);
    const { lines } = await box.run(["history", "--since", String(before.events)]);
    const [{ at, author }] = lines;
    const seq = before.events + 1;
    expect(lines[0]).toEqual({ seq, at, author, type: "format_raised", format: 2 });
    expect(lines.slice(1).map(({ type }) => type)).toEqual(["config_changed", "config_changed"]);
    expect(versionsOf(box)).toEqual(FORMAT_2);
    expect(await box.ok(["verify"])).toEqual({ ...before, events: before.events + 3 });
  });

  test("lends a view that is new in format 2, until a write makes it real", async () => {
    const box = await make();
    const seen = (sql) => sql.column("SELECT type FROM seen");
    const archive = (tx) => tx.append({ type: "store_archived", archived: false }) && seen(tx.sql);
    const view = {
      events: [],
      format: 2,
      schema: "CREATE TABLE seen (type TEXT); CREATE INDEX seen_by_type ON seen (type)",
      fold(sql, { type, author }) {
        if (author !== "new" || type !== "store_archived") return;
        sql.run("INSERT INTO seen VALUES (?)", type);
      },
    };
    const features = { ...FEATURES, views: new Views([...VIEWS, view]) };
    const [store, reader] = [1, 2].map(() => new Store(box.root, box.environment, features));
    try {
      const before = digestOf(box);
      expect(reader.read(seen)).toEqual([]);
      expect(await store.rehearse("new", archive)).toEqual(["store_archived"]);
      const undone = store.write("new", (tx) => JSON.parse(`${archive(tx)} is no JSON`));
      await expect(undone).rejects.toBeInstanceOf(SyntaxError);
      expect([store.read(seen), digestOf(box)]).toEqual([[], before]);
      await store.write("new", archive);
      for (const one of [store, reader]) expect(one.read(seen)).toEqual(["store_archived"]);
      expect(query(box, "SELECT * FROM seen")).toHaveLength(1);
    } finally {
      await Promise.all([store.close(), reader.close()]);
    }
  });
});

describe("beside release 0.1.0", () => {
  test("a dry run and a refused write leave the store to it", async () => {
    const box = await releasedStore();
    const before = digestOf(box);
    const verdict = await box.ok(["add", "notes", "Only a thought", "--dry-run"]);
    expect(verdict.action).toBe("auto_commit");
    expect((await box.run(["task", "claim", "T-9"])).code).toBe(2);
    expect(digestOf(box)).toBe(before);
    expect((await box.ok(["add", "notes", "Still mine"], RELEASED)).entry).toBe("R-1");
  });

  test("two watchdogs do not take turns at the files", async () => {
    const box = await releasedStore();
    const files = ["config.json", "canonical.json", "handoff.md", "steward.db"];
    const times = () => files.map((file) => statSync(join(box.root, file)).mtimeMs);
    const before = times();
    for (const options of [{}, RELEASED, {}]) {
      expect((await box.run(["watch", "--once"], options)).code).toBe(0);
    }
    expect(times()).toEqual(before);
  });

  test("a repair and a restore keep format 1", async () => {
    const [box, copy] = [await releasedStore(), new Sandbox()];
    await box.ok(["verify", "--repair"]);
    await copy.ok(["restore", copy.write("log.jsonl", (await box.run(["export"])).stdout)]);
    for (const one of [box, copy]) {
      expect(versionsOf(one)).toEqual(FORMAT_1);
      expect((await one.ok(["verify"], RELEASED)).ok).toBe(true);
    }
  });

  test("it refuses a raised store by name, and asks Jev nothing", async () => {
    using jev = new JevStandIn();
    const box = await releasedStore(jev.env);
    await box.ok(["config", "set", "judge", "jev"]);
    const before = digestOf(box);
    for (const line of ["status", "add decisions Squares", "recheck", "verify --repair"]) {
      expectUpgrade(await box.run(line.split(" "), RELEASED), "format 2");
    }
    const { stdout, stderr } = await box.run(["watch", "--once"], RELEASED);
    expect(stdout + stderr).toContain("format 2");
    expect([digestOf(box), jev.requests]).toEqual([before, []]);
  });

  test("it refuses a new store", async () => {
    const box = await Sandbox.withStore();
    expect(versionsOf(box)).toEqual(FORMAT_2);
    expectUpgrade(await box.run(["status"], RELEASED), "format 2");
  });

  test("it does not restore a raised log, even once its warning's words are redacted", async () => {
    const [box, copy] = [await releasedStore(), new Sandbox()];
    await box.ok(["add", "notes", "This store is in format 2. Upgrade handoff-steward"]);
    await box.ok(["redact", "R-1"]);
    const log = copy.write("log.jsonl", (await box.run(["export"])).stdout);
    const { code, error } = await copy.run(["restore", log], RELEASED);
    expect([code, error.message]).toEqual([1, expect.stringMatching(/format 2\. Upgrade/)]);
    expect(existsSync(join(copy.root, "steward.db"))).toBe(false);
    await copy.ok(["restore", log]);
    expect(versionsOf(copy)).toEqual(FORMAT_2);
  });
});

describe("what a later release wrote is refused by name, untouched", () => {
  async function expectRefusals(box, named) {
    const before = digestOf(box);
    for (const line of ["status", "add notes x", "verify", "verify --repair"]) {
      expectUpgrade(await box.run(line.split(" ")), named);
    }
    expect(digestOf(box)).toBe(before);
  }

  test("its views", async () => {
    const box = await Sandbox.withStore();
    query(box, "UPDATE folded SET views = 99");
    await expectRefusals(box, "views of version 99");
  });

  test("its event in a store", async () => {
    const box = await Sandbox.withStore();
    const row = rowAfter(box, { type: "entry_pinned" });
    const insert = `INSERT INTO events (${Object.keys(row)}) VALUES (?, ?, ?, ?, ?, ?, ?)`;
    query(box, insert, ...Object.values(row));
    query(box, "UPDATE folded SET seq = ?, hash = ?", row.seq, row.hash);
    await expectRefusals(box, "entry_pinned");
  });

  test.each(LATER_EVENTS)("its export, with %s", async (named, body) => {
    const [box, copy] = [await Sandbox.withStore(), new Sandbox()];
    const { stdout } = await box.run(["export"]);
    const log = copy.write("log.jsonl", stdout + toLine(rowAfter(box, body)));
    expectUpgrade(await copy.run(["restore", log]), named);
    expectUpgrade(await copy.run(["restore", log, "--partial"]), named);
    expect(existsSync(copy.root)).toBe(false);
  });
});

test("a stored row that is not JSON is still damage", async () => {
  const box = await Sandbox.withStore();
  query(box, "UPDATE store SET settings = '{'");
  expect((await box.run(["config", "get"])).error.code).toBe("damaged");
});
