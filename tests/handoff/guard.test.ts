import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { handoffDenial } from "../../src/handoff/guard.ts";
import { HOLDS_FILE } from "../../src/store/layout.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { accept, create, RECEIVER, repository, SENDER, under } from "./support.ts";

const FILES = ["a.ts", "b.ts", "c.ts", "src/new.ts", "src/theirs.ts", "other.ts"];
const BUCKETS = [
  "--writable",
  "a.ts",
  "--writable",
  "src/",
  "--read-only",
  "b.ts",
  "--avoid",
  "c.ts",
  "--avoid",
  "src/theirs.ts",
];

function denied(box: Sandbox, writer: string, worktree = box.project) {
  return FILES.filter((file) => handoffDenial(box.root, join(worktree, file), writer));
}

test("the sender is kept from transferred files and the receiver from the rest, until the handoff closes", async () => {
  const box = await repository();
  await create(box, ...BUCKETS);
  expect(denied(box, SENDER)).toEqual(["a.ts", "src/new.ts"]);
  expect(denied(box, `${SENDER}:subagent`)).toEqual(["a.ts", "src/new.ts"]);
  expect(denied(box, `${SENDER}2`)).toEqual([]);
  const other = join(box.folder, "other");
  box.git(["worktree", "add", "-qb", "other", other]);
  await accept(box, "H-1", [], other);
  for (const worktree of [box.project, other]) {
    expect(denied(box, RECEIVER, worktree)).toEqual(["b.ts", "c.ts", "src/theirs.ts"]);
  }
  expect([denied(box, SENDER), denied(box, "pi:three")]).toEqual([["a.ts", "src/new.ts"], []]);
  const release =
    handoffDenial(box.root, join(box.project, "a.ts"), SENDER)?.split("handoff-steward ")[1] ?? "";
  await box.ok(release.split(" "));
  expect([
    denied(box, SENDER),
    denied(box, RECEIVER),
    existsSync(join(box.root, HOLDS_FILE)),
  ]).toEqual([[], [], false]);
});

test("drifted files are paused, a read-only package denies all of its files, and a file handed back is free", async () => {
  const box = await repository();
  await create(box, "--writable", "a.ts", "--writable", "b.ts");
  box.write("a.ts", "drifted");
  await accept(box, "H-1", ["--despite-drift"]);
  expect(denied(box, RECEIVER)).toEqual(["a.ts"]);
  await create(box, "--as", RECEIVER, "--writable", "b.ts");
  await box.ok(["handoff", "accept", "H-2"]);
  expect(denied(box, SENDER)).toEqual(["a.ts"]);
  expect(denied(box, RECEIVER)).toEqual(["a.ts", "b.ts"]);
  await create(box, "--writable", "c.ts", "--write-authorized", "no");
  await box.ok(["handoff", "accept", "H-3", "--as", `${SENDER}:helper`]);
  expect(handoffDenial(box.root, join(box.project, "c.ts"), `${SENDER}:helper`)).toContain(
    "grants you no writing",
  );
});

test("the guard hook denies the sending session's edit, and lets another session's through", async () => {
  const box = await repository();
  await create(box, "--writable", "a.ts");
  const edit = async (session_id: string) => {
    const tool_input = { file_path: join(box.project, "a.ts"), content: "x" };
    const input = JSON.stringify({
      session_id,
      cwd: box.project,
      hook_event_name: "PreToolUse",
      tool_name: "Write",
      tool_input,
    });
    const { stdout, stderr } = await box.run(["hook", "guard", "--host", "claude"], {
      input,
      env: { HANDOFF_AUTHOR: undefined },
    });
    return stdout + stderr;
  };
  expect(await edit("one")).toContain("handoff close H-1");
  expect(await edit("another")).not.toContain("H-1");
});

test("open handoffs lead the brief, the reader's own first, and closed ones leave it", async () => {
  const box = await repository();
  await box.ok(["add", "next_actions", "Write the muxer"]);
  for (let made = 0; made < 3; made++) await create(box);
  await accept(box, "H-1");
  await box.ok(["handoff", "close", "H-2"]);
  const brief = (await box.run(["brief", "--as", RECEIVER])).stdout;
  expect(brief.indexOf("Open handoffs")).toBeLessThan(brief.indexOf("Write the muxer"));
  expect(under(brief, "Open handoffs").match(/^- .*/gm)).toEqual([
    expect.stringMatching(/^- H-1 .* is yours.*Fix the header/),
    expect.stringMatching(/^- H-3 .* waits for a receiver/),
  ]);
});
