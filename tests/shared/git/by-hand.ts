/** What people do to a remote behind the product's back. */
import { expect } from "bun:test";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BRANCH, type GitRemote } from "../../support/git-remote.ts";
import { Sandbox } from "../../support/sandbox.ts";

export const FIRST = "log/00000/000000001.jsonl";
export const SECOND = "log/00000/000000051.jsonl";

export function script(folder: string, name: string, body: string) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`);
  chmodSync(join(folder, name), 0o755);
  return join(folder, name);
}

export const hook = (remote: GitRemote, body: string) =>
  script(join(remote.path, "hooks"), "pre-receive", body);

/** Commits what `change` does to a checkout of the branch. */
export function editBranch(remote: GitRemote, change: (checkout: Sandbox) => void) {
  const checkout = new Sandbox();
  checkout.git(["clone", "-q", "-b", "handoff-steward/demo", remote.path, "."]);
  change(checkout);
  checkout.git(["add", "--all"]);
  checkout.git(["commit", "--allow-empty", "-m", "Tidy up"]);
  checkout.git(["push", "--force", "origin", `HEAD:${BRANCH}`]);
}

export const editLines = (path: string, change: (lines: string[]) => string[]) => (one: Sandbox) =>
  one.write(path, `${change(one.read(path).trimEnd().split("\n")).join("\n")}\n`);

export const note = (text: string) => ["add", "notes", text];

/** Runs a command that must fail, and returns its error. */
export async function errorOf(one: Sandbox, args: string[], options = {}) {
  const outcome = await one.run(["--json", ...args], options);
  expect(outcome.code, outcome.stdout).toBeGreaterThan(0);
  return outcome.error;
}
