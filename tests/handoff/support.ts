import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";

export const SENDER = "claude:one";
export const RECEIVER = "codex:two";
export const REQUIRED = ["--next", "Fix the header", "--check", "test -d ."];

/**
 * A repository with one commit of a.ts, b.ts, c.ts and AGENTS.md, and a store unless told
 * otherwise.
 */
export async function repository({ store = true } = {}) {
  const box = new Sandbox({ HANDOFF_AUTHOR: SENDER });
  box.git(["init", "-q"]);
  for (const name of ["a.ts", "b.ts", "c.ts", "AGENTS.md"]) box.write(name, `${name}\n`);
  box.git(["add", "."]);
  box.git(["commit", "-qm", "Start"]);
  if (store) await box.init();
  return box;
}

export function create(box: Sandbox, ...flags: string[]) {
  return box.ok(["handoff", "create", ...REQUIRED, ...flags]);
}

export function accept(box: Sandbox, target: string, flags: string[] = [], cwd?: string) {
  return box.run(["handoff", "accept", target, "--as", RECEIVER, ...flags], { cwd });
}

export async function recordOf(box: Sandbox, target: string) {
  return (await box.ok(["handoff", "show", target])).package;
}

export function clone(box: Sandbox, from = box.project) {
  const folder = join(box.folder, "clone");
  box.git(["clone", "-q", from, folder]);
  return folder;
}

export const text = (path: string) => readFileSync(path, "utf8");
export const sha256 = (content: string | Uint8Array) =>
  createHash("sha256").update(content).digest("hex");
export const kinds = (drift: { kind: string; path: string }[]) =>
  drift.map(({ kind, path }) => `${kind} ${path}`);
export const paths = (files: { path: string }[]) => files.map(({ path }) => path);
export const headings = (markdown: string) => markdown.match(/^#{2,6} .*/gm) ?? [];

/** The text under a heading, up to the next. */
export function under(markdown: string, heading: string) {
  return markdown.split(/^#+ /m).find((part) => part.split("\n")[0].endsWith(heading)) ?? "";
}

const LOCAL = ["-c", "protocol.file.allow=always", "submodule"];
export const UPDATE = [...LOCAL, "update", "-q", "--init", "--recursive"];

/** The usual repository, with another like it as the submodule `lib`. */
export async function withSubmodule() {
  const [box, inner] = await Promise.all([repository(), repository({ store: false })]);
  box.git([...LOCAL, "add", "-q", inner.project, "lib"]);
  box.git(["commit", "-qm", "Add lib"]);
  return box;
}
