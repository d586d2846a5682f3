/** A store that came with a clone. Every link here leads into the sandbox's own home folder. */
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { StoreFolder } from "../../src/store/folder.ts";
import { markAsOwn } from "../../src/store/own-marks.ts";
import { sparePath } from "../../src/store/spare.ts";
import { create, repository } from "../handoff/support.ts";
import { connect } from "../support/mcp.ts";
import { Sandbox } from "../support/sandbox.ts";

const PRIVATE = "Private words of the user's";

/** A folder outside the project, and a check that it is as it was. */
function outside(box: Sandbox) {
  const folder = join(box.home, "private");
  const names = [".gitignore", ".holds.json", "esc-1.json", "file"];
  mkdirSync(folder);
  for (const name of names) writeFileSync(join(folder, name), PRIVATE);
  const expectUntouched = () => {
    expect(readdirSync(folder).sort()).toEqual(names);
    for (const name of names) expect(readFileSync(join(folder, name), "utf8")).toBe(PRIVATE);
  };
  return { folder, file: join(folder, "file"), expectUntouched };
}

function link(path: string, target: string) {
  rmSync(path, { force: true, recursive: true });
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

function alter(box: Sandbox, script: string) {
  const database = new Database(join(box.root, "steward.db"));
  database.exec(script);
  database.close();
}

function keep(box: Sandbox, id: string, operation: string, input: object, mode = 0o600) {
  const kept = {
    operation,
    door: "cli",
    input,
    author: "tester",
    cwd: box.project,
    files: [],
    attempt_id: id,
  };
  const text = JSON.stringify(kept);
  chmodSync(box.write(`.handoff/demo/unsent/${id}.json`, text), mode);
  return text;
}

test("links in place of files, drafts and folders are neither read nor written through", async () => {
  const box = await repository();
  const { folder, file, expectUntouched } = outside(box);
  for (const name of ["handoff.md", "canonical.json", "config.json", ".archived"]) {
    link(join(box.root, name), file);
    link(join(box.root, `.${name}.draft`), file);
  }
  for (const name of ["escalations", "handoffs", "unsent", "../.use"])
    link(join(box.root, name), folder);
  await box.ok(["add", "notes", "A note"]);
  expect(dirname((await create(box)).path)).toBe(join(box.root, "handoffs"));
  await box.ok(["redact", "R-1"]);
  expect((await box.ok(["resend"])).unsent).toEqual([]);
  await box.ok(["archive"]);
  await box.ok(["use", "demo"]);
  expectUntouched();
  expect(readFileSync(join(box.root, "steward.db"), "latin1")).not.toContain(PRIVATE);
  expect(box.read(".handoff/demo/handoff.md")).toContain("Ship the video pipeline");
});

test("a pipe or a folder in a file's place holds nothing up, and the folder is kept", async () => {
  const box = await Sandbox.withStore();
  for (const name of ["handoff.md", "canonical.json"]) rmSync(join(box.root, name));
  execFileSync("mkfifo", [join(box.root, "handoff.md")]);
  box.write(".handoff/demo/canonical.json/inner", "Kept");
  await box.ok(["add", "notes", "A note"]);
  for (const name of ["handoff.md", "canonical.json"]) {
    expect(lstatSync(join(box.root, name)).isFile()).toBe(true);
  }
  const aside = readdirSync(box.root).find((name) => name.startsWith("canonical.json.aside-"));
  expect(box.read(`.handoff/demo/${aside}/inner`)).toBe("Kept");
});

test("no name leads out of the folder, and a file past the limit is not read", () => {
  const box = new Sandbox();
  const folder = new StoreFolder(box.project);
  expect(() => folder.write("a/../../out", "")).toThrow("not a name inside it");
  folder.write("a/b", "12345");
  expect([folder.text("a/b", 5), folder.text("a/b", 4)]).toEqual(["12345", undefined]);
  expect(dirname(sparePath(box.environment, "../../../out", box.root))).toBe(
    dirname(sparePath(box.environment, "id", box.root)),
  );
});

test("SQLite is given no link, and no journal that names another file", async () => {
  const box = await Sandbox.withStore();
  const { file, expectUntouched } = outside(box);
  const refused = async () => (await box.run(["--json", "add", "notes", "A note"])).error.code;
  for (const name of ["steward.db-journal", "steward.db-wal", ".steward.lock"]) {
    link(join(box.root, name), file);
    expect(await refused()).toBe("unsafe_store");
    rmSync(join(box.root, name));
  }
  const journal = box.write(
    ".handoff/demo/steward.db-journal",
    Buffer.from("0100d9d505f920a163d7", "hex"),
  );
  expect(await refused()).toBe("unsafe_store");
  rmSync(journal);
  await box.ok(["add", "notes", "A note"]);
  link(join(box.root, "steward.db"), file);
  expect(await refused()).toBe("unsafe_store");
  expectUntouched();
});

test.each([
  "CREATE TRIGGER eat AFTER INSERT ON events BEGIN DELETE FROM events WHERE seq = 1; END",
  "ALTER TABLE store RENAME TO old; CREATE VIEW store AS SELECT * FROM old",
  `CREATE TABLE "a""; SELECT 1; --" (x)`,
])("a database with %s is refused until it is repaired", async (script) => {
  const box = await Sandbox.withStore();
  alter(box, script);
  expect((await box.run(["--json", "add", "notes", "A note"])).error.message).toContain("not ours");
  await box.ok(["verify", "--repair"]);
  await box.ok(["add", "notes", "A note"]);
  await box.ok(["verify"]);
});

test.each([".handoff", ".handoff/demo"])(
  "%s may be the user's link, but not the repository's",
  async (name) => {
    const box = await repository();
    const [place, elsewhere] = [join(box.project, name), join(box.home, "elsewhere")];
    renameSync(place, elsewhere);
    link(place, elsewhere);
    await box.ok(["add", "notes", "A note"]);
    box.git(["add", "-f", name]);
    expect((await box.run(["--json", "status"])).error.code).toBe("unsafe_store");
    const { folder, expectUntouched } = outside(box);
    link(place, folder);
    await expect(box.init()).rejects.toThrow("unsafe_store");
    expectUntouched();
  },
);

test("a kept write runs a command or reaches a file only if it is provably the user's", async () => {
  const box = await Sandbox.withStore();
  const { folder, file, expectUntouched } = outside(box);
  await box.ok(["task", "add", "Encode"]);
  await box.ok(["task", "claim", "T-1"]);
  const check = keep(box, "check", "task done", { id: "T-1", check: ["touch ran"] });
  keep(box, "out", "handoff create", { next: "Go on", check: "touch ran", out: folder });
  keep(box, "read", "import", { path: file });
  keep(box, "setting", "config set", { key: "handoff_dir", value: folder });
  keep(box, "install", "install", {});
  for (const id of ["check", "out", "read", "setting", "install"]) {
    expect([id, (await box.run(["--json", "resend", id])).error.code]).toEqual([id, "not_own"]);
  }
  keep(box, "shipped", "add", { section: "notes", text: "From the repository" }, 0o644);
  keep(box, "older", "add", { section: "notes", text: "Kept by the last release" });
  expect((await box.run(["resend", "--all"])).code).toBe(4);
  expect(box.read(".handoff/demo/handoff.md")).toContain("Kept by the last release");
  expect(box.read(".handoff/demo/handoff.md")).not.toContain("From the repository");
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  expectUntouched();

  markAsOwn(box.environment, ["unsent", check]);
  await box.ok(["resend", "check"]);
  expect(existsSync(join(box.project, "ran"))).toBe(true);
});

test("handoff_dir leads out of the project only for the user who set it", async () => {
  const box = await repository();
  const { folder, expectUntouched } = outside(box);
  link(join(box.project, "docs"), folder);
  const stranger = { env: { HOME: join(box.folder, "stranger") } };
  for (const setting of [".git/hooks", "docs", folder]) {
    await box.ok(["config", "set", "handoff_dir", setting], stranger);
    const { path, warnings } = await create(box);
    expect(dirname(path)).toBe(join(box.root, "handoffs"));
    expect(warnings.join()).toContain("config set handoff_dir");
  }
  expectUntouched();
  await box.ok(["config", "set", "handoff_dir", folder]);
  expect(dirname((await create(box)).path)).toBe(folder);
});

test("MCP saves no package outside the project, and a stored check waits for --run-check", async () => {
  const box = await repository();
  const { folder, expectUntouched } = outside(box);
  link(join(box.project, "docs"), folder);
  await using agent = await connect(box);
  const request = { action: "create", next: "Go on", check: "touch ran" };
  for (const out of [folder, "~/private/a.md", "../home/private", "docs", ".git/hooks"]) {
    expect((await agent.error("handoff", { ...request, out })).code).toBe("bad_path");
  }
  await box.ok(["config", "set", "handoff_dir", folder]);
  const { id, path } = await agent.call("handoff", request);
  expect(dirname(path)).toBe(join(box.root, "handoffs"));
  for (const action of ["verify", "accept", "close"])
    await box.ok(["handoff", action, id, "--as", "two"]);
  expect(existsSync(join(box.project, "ran"))).toBe(false);
  expectUntouched();
});
