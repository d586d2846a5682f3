import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { existsSync, linkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Crew } from "./crew.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

async function withTask() {
  const crew = await Crew.start();
  const id = await crew.add("Write the report");
  crew.sandbox.write("docs/报告 1.md", "Findings");
  const faults = async (input) => {
    const { problems } = await crew.refuses("unproven", "dev", "task done", { id, ...input });
    return problems.map(({ code }) => code);
  };
  return { crew, id, faults };
}

test("done is refused for a missing file, a wrong hash or a failing check", async () => {
  const { crew, id, faults } = await withTask();
  expect(await faults({ wrote: ["docs/报告 1.md", "docs/other.md", "docs"] })).toEqual([
    "absent",
    "absent",
  ]);
  expect(await faults({ wrote: [`docs/报告 1.md@${sha256("Other")}`] })).toEqual(["wrong_hash"]);
  const check = ["true", "echo two tests fail >&2; exit 7"];
  const { problems } = await crew.refuses("unproven", "dev", "task handoff", {
    id,
    to: "qa",
    title: "QA",
    check,
  });
  expect(problems).toMatchObject([{ code: "check_failed", exit: 7, output: "two tests fail\n" }]);
});

test("a proven done keeps each file's hash, by its path from the root", async () => {
  const { crew, id } = await withTask();
  const input = {
    id,
    wrote: [`报告 1.md@sha256:${sha256("Findings").toUpperCase()}`],
    check: ["grep -q Find *.md"],
  };
  expect(
    await crew.run("dev", "task done", input, { cwd: join(crew.sandbox.project, "docs") }),
  ).toMatchObject({
    files: [{ path: "docs/报告 1.md", sha256: sha256("Findings") }],
    checks: ["grep -q Find *.md"],
  });
});

test("no link leads to a file outside the root, or to the store's log", async () => {
  const { crew, faults } = await withTask();
  const { home, project, root } = crew.sandbox;
  writeFileSync(join(home, "outside"), "x");
  symlinkSync(join(home, "outside"), join(project, "soft"));
  linkSync(join(root, "steward.db"), join(project, "hard"));
  expect(
    await faults({ wrote: ["soft", "../home/outside", "hard", ".handoff/demo/steward.db"] }),
  ).toEqual(["outside_root", "outside_root", "store_file", "store_file"]);
});

test("a check that leaves a process behind does not hold the command up", async () => {
  const { crew, id } = await withTask();
  expect(
    (await crew.run("dev", "task done", { id, check: ["sleep 3600 & test -d ."] })).status,
  ).toBe("done");
});

test("no check runs for a server's caller or for a lost task, and no file is read over HTTP", async () => {
  const { crew, id } = await withTask();
  const check = ["touch ran"];
  for (const door of ["mcp", "http"])
    await crew.rejects("not_offered", "dev", "task done", { id, check }, { door });
  await crew.rejects(
    "not_offered",
    "dev",
    "task done",
    { id, wrote: ["docs/报告 1.md"] },
    { door: "http" },
  );
  const { id: sent, nonce } = await crew.dispatch("lead", "dev");
  await crew.rejects(
    "not_offered",
    "dev",
    "dispatch return",
    { id: sent, nonce, result: "x", memory: "m" },
    { door: "http" },
  );
  await crew.run("other", "task claim", { id });
  await crew.refuses("not_holder", "dev", "task done", { id, check });
  expect(existsSync(join(crew.sandbox.project, "ran"))).toBe(false);
});

test("a masked check is refused before any check runs", async () => {
  const { crew, id } = await withTask();
  const sent = await crew.dispatch("lead", "pi");
  await crew.giveBack("pi", sent);
  for (const masked of ["false || true", "false | tail", "false &", "false\ntrue"]) {
    const check = ["touch ran", masked];
    await crew.rejects("masked_check", "dev", "task done", { id, check });
    await crew.rejects("masked_check", "dev", "task handoff", { id, to: "qa", title: "QA", check });
    await crew.rejects("masked_check", "lead", "dispatch close", { id: sent.id, check });
  }
  expect(existsSync(join(crew.sandbox.project, "ran"))).toBe(false);
});

test("a failing check's output shows no secret and no colour code", async () => {
  const { crew, id } = await withTask();
  crew.sandbox.write("log", `\x1b[31mDenied\x1b[0m for ghp_${"a".repeat(36)}\n`);
  const { stdout, stderr, code } = await crew.sandbox.run([
    "task",
    "done",
    id,
    "--check",
    "cat log && false",
  ]);
  expect(code).toBe(4);
  expect(stdout + stderr).toContain("Denied for");
  expect(stdout + stderr).not.toContain("ghp_");
});

test("no store's log is evidence, whichever store it is", async () => {
  const { crew, faults } = await withTask();
  crew.sandbox.write("other/steward.db", "x");
  expect(await faults({ wrote: ["other/steward.db"] })).toEqual(["store_file"]);
});
