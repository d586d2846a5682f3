/** Finding a store, and keeping it: worktrees, goals, the spare copy, export and redaction. */
import { describe, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { POSTGRES, storeWithConflict } from "../support/steps.ts";

async function repository() {
  const box = new Sandbox();
  box.git(["init"]);
  box.git(["commit", "--allow-empty", "-m", "Start"]);
  await box.init();
  return box;
}

describe("in git", () => {
  test("linked and nested worktrees and subfolders all see one store, and git stays clean", async () => {
    const box = await repository();
    const places = [join(box.folder, "linked"), join(box.project, "deep/er")];
    box.git(["worktree", "add", places[0]]);
    mkdirSync(places[1], { recursive: true });
    for (const cwd of places)
      expect((await box.ok(["add", "notes", `From ${cwd}`], { cwd })).store).toBe(box.root);
    expect([
      box.git(["status", "--porcelain"]),
      box.git(["status", "--porcelain"], places[0]),
    ]).toEqual(["", ""]);
    box.git(["worktree", "add", "nested"]);
    expect((await box.ok(["status"], { cwd: join(box.project, "nested") })).counts.notes).toBe(2);
  });

  test("the worktrees of a bare repository share a store", async () => {
    const box = await repository();
    const [bare, one, two] = ["bare.git", "one", "two"].map((name) => join(box.folder, name));
    box.git(["clone", "--bare", box.project, bare]);
    for (const place of [one, two]) box.git(["worktree", "add", place], bare);
    const { root } = await box.ok(["init", "--goal", "Share it"], { cwd: one });
    expect((await box.ok(["status"], { cwd: two })).root).toBe(root);
  });

  test("after git clean -fdx the store comes back whole, even if a new one took its place meanwhile", async () => {
    const box = await repository();
    await box.ok(["add", "decisions", POSTGRES]);
    const before = (await box.run(["export"])).stdout;
    box.git(["clean", "-fdx"]);
    const { code, error } = await box.run(["add", "notes", "x"]);
    expect([code, existsSync(box.root)]).toEqual([2, false]);
    await box.init();
    box.git(["clean", "-fdx"]);
    await box.ok(/handoff-steward (restore \S+)/.exec(error.hint)[1].split(" "));
    expect((await box.run(["export"])).stdout).toBe(before);
    expect(box.read(".handoff/demo/handoff.md")).toContain(POSTGRES);
  });

  test("each worktree chooses among goals, an archived one is out of the running, and --root wins", async () => {
    const box = await repository();
    const cwd = join(box.folder, "linked");
    box.git(["worktree", "add", cwd]);
    await box.ok(["init", "--goal-id", "other", "--goal", "Write the manual"]);
    const goal = async (words: string[] = [], options = {}) =>
      (await box.ok(["status", ...words], options)).goal_id;
    expect((await box.run(["status"], { cwd })).error.message).toContain("demo, other");
    await box.ok(["use", "demo"], { cwd });
    expect([await goal(), await goal([], { cwd })]).toEqual(["other", "demo"]);
    expect(await goal(["--root", box.root], { env: { HANDOFF_STORE: "nowhere" } })).toBe("demo");
    await box.ok(["archive"]);
    expect(await goal()).toBe("demo");
  });
});

describe("restore", () => {
  test("an export with a BOM and CRLF makes the same store", async () => {
    const box = await storeWithConflict();
    const log = (await box.run(["export"])).stdout;
    await box.ok([
      "restore",
      box.write("log.jsonl", `\ufeff${log.replaceAll("\n", "\r\n")}`),
      "--root",
      "copy",
    ]);
    expect((await box.run(["export", "--root", "copy"])).stdout).toBe(log);
    expect(box.read("copy/escalations/esc-1.json")).toBe(
      box.read(".handoff/demo/escalations/esc-1.json"),
    );
  });

  test.each([
    ["line 8", (log: string) => log.slice(0, -30)],
    ["line 3", (log: string) => log.split("\n").toSpliced(2, 0, "<<<<<<< HEAD").join("\n")],
    ["event 3", (log: string) => log.replace("PostgreSQL", "Oracle")],
  ])("a damaged export is refused at %s", async (place, spoil) => {
    const box = await storeWithConflict();
    const file = box.write("log.jsonl", spoil((await box.run(["export"])).stdout));
    const { code, error } = await box.run(["restore", file, "--root", "copy"]);
    expect([code, error.message, existsSync(join(box.project, "copy"))]).toEqual([
      2,
      expect.stringContaining(place),
      false,
    ]);
  });

  test("a log that has diverged from the store is refused, and nothing is discarded", async () => {
    const box = await storeWithConflict();
    await box.ok(["restore", "-", "--root", "copy"], { input: (await box.run(["export"])).stdout });
    await box.ok(["add", "notes", "Ours"]);
    await box.ok(["add", "notes", "Theirs", "--root", "copy"]);
    const { code, stderr } = await box.run(["restore", "-"], {
      input: (await box.run(["export", "--root", "copy"])).stdout,
    });
    expect([code === 0, stderr]).toEqual([false, expect.stringContaining("diverged")]);
    expect((await box.ok(["show", "R-1"])).text).toBe("Ours");
  });
});

test.each(["D-1", "E-1", "current_state"])(
  "a redacted text is in no file of the store or its copy: %s",
  async (id) => {
    const box = await Sandbox.withStore();
    const secret = (holder: string) => (holder === id ? "zebrapassword" : "nothing");
    await box.ok([
      "add",
      "decisions",
      `Sign in with ${secret("D-1")} today`,
      "--key",
      "k",
      "--value",
      "a",
    ]);
    await box.run([
      "add",
      "decisions",
      `Try ${secret("E-1")} instead`,
      "--key",
      "k",
      "--value",
      "b",
    ]);
    await box.ok(["add", "current_state", `Stuck on ${secret("current_state")} now`]);
    box.write(
      ".handoff/demo/handoff.md",
      `${box.read(".handoff/demo/handoff.md")}- A direct edit\n`,
    );
    await box.ok(["reconcile"]);
    const holders = () =>
      readdirSync(box.folder, { recursive: true, encoding: "utf8" }).filter((name) => {
        const path = join(box.folder, name);
        return statSync(path).isFile() && readFileSync(path).includes("zebrapass");
      });
    expect(holders().length).toBeGreaterThan(2);
    await box.ok(["redact", id]);
    expect(holders()).toEqual([]);
    expect((await box.ok(["verify"])).ok).toBe(true);
    await box.ok(["restore", "-", "--root", "copy"], { input: (await box.run(["export"])).stdout });
    expect((await box.ok(["show", "R-1", "--root", "copy"])).text).toBe("A direct edit");
  },
);
