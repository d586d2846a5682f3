/** Installed as a package manager does it: a folder for each version, and a link to the newest. */
import { expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { binaryAt, parsed, shell, snapshot } from "./home.ts";

test.each([
  ["a link on PATH", "bin/handoff-steward", "", "bin", "handoff-steward"],
  ["a link of another name", "bin/hs", "", "bin", "hs"],
  ["a linked folder", "current", "handoff-steward", "current", "handoff-steward"],
  ["a link off PATH", "bin/hs", "", "other", "../bin/hs"],
  ["its real path", "bin/handoff-steward", "", "bin", "../pkg/1.0/handoff-steward"],
])(
  "started by %s, it writes a path that outlives an upgrade",
  async (_, name, inside, path, typed) => {
    const box = await Sandbox.withStore();
    const { binary } = binaryAt(box, "pkg/1.0/handoff-steward");
    const link = join(box.folder, name);
    const target = inside ? dirname(binary) : binary;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
    const env = { ...box.env, PATH: join(box.folder, path) };
    const run = (words) =>
      execFileSync("/bin/sh", ["-c", `${typed} ${words}`], {
        cwd: box.project,
        env,
        encoding: "utf8",
      });
    run("install --agent all");
    const written = JSON.stringify(snapshot(box.home)) + run("install-service --kind cron --print");
    expect(written).not.toContain("pkg/1.0");
    expect(parsed(box.home, ".claude.json").mcpServers["handoff-steward"].command).toBe(
      join(link, inside),
    );

    renameSync(dirname(binary), join(box.folder, "pkg/2.0"));
    rmSync(link);
    symlinkSync(target.replace("pkg/1.0", "pkg/2.0"), link);
    const [{ command }] = parsed(box.home, ".claude/settings.json").hooks.PreToolUse[0].hooks;
    const call = { tool_name: "Write", tool_input: { file_path: join(box.root, "handoff.md") } };
    expect(shell(box, command, call).code).toBe(2);
  },
);
