import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { recordPass } from "../../../src/watchdog/heartbeat.ts";
import { JevStandIn, KEY } from "../../support/jev-stand-in.ts";
import { lacksPostgres, Postgres } from "../../support/postgres.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { examine } from "./examine.ts";

function tamper(sandbox: Sandbox, script: string) {
  using database = new Database(join(sandbox.root, "steward.db"));
  database.exec(script);
}

test("it verifies the log itself, and the fix that it names rebuilds scrambled views", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.ok(["add", "decisions", "State storage uses PostgreSQL"]);
  const before = await sandbox.ok(["show"]);
  tamper(sandbox, "UPDATE entries SET json = replace(json, 'PostgreSQL', 'MongoDB')");
  expect((await examine(sandbox)).store).toMatchObject({
    required: true,
    detail: expect.stringMatching(/verify --repair$/),
  });
  await sandbox.ok(["verify", "--repair"]);
  expect((await examine(sandbox)).store.ok).toBe(true);
  expect(await sandbox.ok(["show"])).toEqual(before);

  tamper(sandbox, "UPDATE events SET payload = replace(payload, 'PostgreSQL', 'MongoDB')");
  expect(await examine(sandbox)).toMatchObject({
    failed: ["store"],
    store: { detail: expect.stringContaining("restore") },
  });
  writeFileSync(join(sandbox.root, "steward.db"), "no database");
  expect((await examine(sandbox)).failed).toEqual(["store"]);
  expect((await examine(sandbox, ["--root", "elsewhere"])).failed).toEqual(["store"]);
});

test("it points out a direct edit, and a watchdog that never ran or has stopped", async () => {
  const sandbox = await Sandbox.withStore();
  appendFileSync(join(sandbox.root, "canonical.json"), "oops");
  const { failed, store, watchdog } = await examine(sandbox);
  expect(failed).toEqual([]);
  expect(store.detail).toEndWith(
    "canonical.json is not yet taken in. Fix: handoff-steward reconcile",
  );
  expect(watchdog.detail).toContain("no pass");
  await sandbox.run(["watch", "--once"]);
  expect(await examine(sandbox)).toMatchObject({ store: { ok: true }, watchdog: { ok: true } });
  recordPass(sandbox.environment, sandbox.root, {
    at: new Date(Date.now() - 600_000).toISOString(),
    interval: 5,
    backOff: {},
  });
  expect((await examine(sandbox)).watchdog.detail).toContain("stopped");
});

test.each([
  ["/dev/sda1 on / type ext4 (rw)\nfiler:/home on HERE type nfs4 (rw,vers=4.2)", "(nfs4)", false],
  [
    "/dev/disk3s1 on / (apfs, local)\n//ann@nas/work on HERE (smbfs, nodev, mounted by ann)",
    "(smbfs)",
    false,
  ],
  ["host on HERE type virtiofs (rw)", "(virtiofs)", false],
  ["ann@box:/ on HERE type fuse.sshfs (rw)", "(fuse.sshfs)", false],
  ["filer:/ on / type nfs (rw)\n/dev/sdb on HERE type xfs (rw)", "local disk (xfs)", true],
  [
    "overlay on / type fuse.fuse-overlayfs (rw)\nfiler:/ on HERE-2 type nfs (rw)",
    "local disk",
    true,
  ],
  ["", "unknown", true],
])("the mounts %j give %s", async (mounts, detail, ok) => {
  const sandbox = new Sandbox();
  const cwd = join(sandbox.folder, "my work (old)");
  mkdirSync(cwd);
  writeFileSync(join(sandbox.home, "mount"), `#!/bin/sh\necho '${mounts.replace("HERE", cwd)}'\n`, {
    mode: 0o755,
  });
  const { folder } = await examine(sandbox, [], { cwd, env: { PATH: sandbox.home } });
  expect(folder).toMatchObject({ ok, required: false, detail: expect.stringContaining(detail) });
});

test.each([
  ["Dropbox/work", "Dropbox"],
  ["Library/Mobile Documents/work", "Mobile Documents"],
  ["sync/.stfolder", ".stfolder"],
])("a store beside %s is in a synced folder", async (path, sign) => {
  const sandbox = new Sandbox();
  mkdirSync(join(sandbox.home, path), { recursive: true });
  const root = ["--root", join(sandbox.home, path, "..", "store")];
  await sandbox.init(...root);
  expect((await examine(sandbox, root)).folder.detail).toMatch(
    new RegExp(`synced folder \\(.*${sign}\\)`),
  );
});

test("with no key --live tries the local judge, and fails only where Jev is needed", async () => {
  const sandbox = await Sandbox.withStore();
  const { failed, judge, key } = await examine(sandbox, ["--live"]);
  expect(failed).toEqual([]);
  expect(judge.detail).toMatch(/Jev was not asked. The local judge answered in \d+ ms/);
  expect(key.detail).toContain("config set judge jev");
  expect((await examine(sandbox, ["--live", "--require-jev"])).failed).toEqual(["key", "judge"]);
  await sandbox.ok(["config", "set", "judge", "jev"]);
  expect((await examine(sandbox, ["--live"])).failed).toEqual(["key", "judge"]);
});

test("only --live asks Jev, once and with nothing of the user's; faults are named, and the key never", async () => {
  using jev = new JevStandIn();
  const sandbox = await Sandbox.withStore({ TYPESAFE_BASE_URL: jev.url });
  const { path } = await sandbox.ok(["login"], { input: KEY });
  expect((await examine(sandbox)).key).toMatchObject({ ok: true, required: true });
  expect(jev.requests).toHaveLength(0);
  const live = await examine(sandbox, ["--live"]);
  expect(live.judge.detail).toMatch(/^Jev, model jev-[\d.]+, answered in \d+ ms/);
  expect(jev.requests).toHaveLength(1);
  expect(JSON.stringify(jev.requests)).not.toContain("video pipeline");

  jev.fault = "no_credit";
  chmodSync(path, 0o644);
  const broke = await examine(sandbox, ["--live"]);
  expect(broke).toMatchObject({
    failed: ["judge"],
    judge: { detail: expect.stringContaining("no credit") },
  });
  expect(broke.key.detail).toContain("chmod 600");
  expect(live.stdout + broke.stdout).not.toContain(KEY);

  jev.fault = "stall";
  await sandbox.ok(["config", "set", "judge_deadline_seconds", "1"]);
  expect((await examine(sandbox, ["--live"])).judge.detail).toStartWith(
    "Jev gave no answer in 1 s.",
  );
});

test.skipIf(lacksPostgres())(
  "on a replica it reports connection and lag, and never the address",
  async () => {
    const postgres = Postgres.create();
    try {
      const env = { HANDOFF_DATABASE_URL: postgres.url("postgres") };
      const [one, other] = [await Sandbox.withStore(env), new Sandbox(env)];
      expect((await examine(one)).database).toBeUndefined();
      await one.ok(["share"]);
      await other.ok(["join", "demo"]);
      expect((await examine(other)).database.detail).toMatch(
        /answers in \d+ ms. This replica is up to date/,
      );
      await one.ok(["add", "notes", "From the first machine"]);
      expect((await examine(other)).database).toMatchObject({
        ok: true,
        detail: expect.stringMatching(/\d events behind/),
      });
      postgres.stop();
      const away = await examine(other);
      expect(away.failed).toEqual(["database"]);
      expect(away.stdout).not.toMatch(/overseer|pass-word|127\.0\.0\.1/);
    } finally {
      postgres.remove();
    }
  },
);
