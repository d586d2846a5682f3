/** Looking at, and acting in, a sandbox's home folder as a host would. */
import { spawnSync } from "node:child_process";
import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { BINARY, type Sandbox } from "../support/sandbox.ts";

export function put(folder: string, path: string, content: string | Uint8Array) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

/** Makes a host look installed. */
export function mark(sandbox: Sandbox, path: string) {
  if (path.endsWith(".json")) put(sandbox.home, path, "{}\n");
  else mkdirSync(join(sandbox.home, path), { recursive: true });
}

/** Read by Bun's parsers, which are not the ones that the product edits with. */
export function parsed(folder: string, path: string) {
  const text = readFileSync(join(folder, path), "utf8").replace(/^\ufeff/, "");
  return path.endsWith(".toml") ? Bun.TOML.parse(text) : Bun.JSONC.parse(text);
}

/** Every folder, link and file, with its mode and bytes. Our own state folder is left out. */
export function snapshot(folder: string, prefix = "") {
  const found = {};
  for (const name of readdirSync(folder).filter((entry) => entry !== ".local")) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory())
      Object.assign(found, { [`${prefix}${name}/`]: "" }, snapshot(path, `${prefix}${name}/`));
    else
      found[prefix + name] = stats.isSymbolicLink()
        ? `-> ${readlinkSync(path)}`
        : `${stats.mode} ${readFileSync(path, "latin1")}`;
  }
  return found;
}

export function shell(sandbox: Sandbox, command: string, payload?: unknown, cwd = sandbox.project) {
  const env = { ...sandbox.env, HANDOFF_AUTHOR: undefined };
  const input = JSON.stringify(payload);
  const { status, stdout, stderr } = spawnSync("/bin/sh", ["-c", command], {
    cwd,
    env,
    input,
    encoding: "utf8",
  });
  return { code: status, stdout, stderr };
}

/** The product at another path, and a way to run it there. */
export function binaryAt(sandbox: Sandbox, path: string) {
  const binary = join(sandbox.folder, path);
  mkdirSync(dirname(binary), { recursive: true });
  try {
    linkSync(BINARY, binary);
  } catch {
    copyFileSync(BINARY, binary);
  }
  const run = (...args: string[]) => {
    const { stdout, stderr } = spawnSync(binary, args, {
      cwd: sandbox.project,
      env: sandbox.env,
      encoding: "utf8",
    });
    if (stderr) throw new Error(stderr);
    return JSON.parse(stdout);
  };
  return { binary, run };
}
