/** Two things that the kernel can do for a file, and `node:fs` cannot ask for. */
import { closeSync, constants, openSync } from "node:fs";
import { runtime } from "#runtime";
import type { NativeFunctions, Signatures } from "./platform/platform.ts";

const ON_LINUX = process.platform === "linux";
const AT_FDCWD = -100;
/** RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS. */
const EXCHANGE = 2;
const F_SETSIG = 10;
const F_SETLEASE = 1024;
const F_RDLCK = 0;
const SIGURG = 23;

const LIBRARY: [string, Signatures] = ON_LINUX
  ? [
      "libc.so.6",
      { renameat2: ["i32", "buffer", "i32", "buffer", "i32"], fcntl: ["i32", "i32", "i32"] },
    ]
  : ["/usr/lib/libSystem.B.dylib", { renamex_np: ["buffer", "buffer", "i32"] }];

let loaded: NativeFunctions | undefined;

function native(): NativeFunctions {
  try {
    loaded ??= runtime.openLibrary(...LIBRARY);
  } catch {
    // Another C library, or a runtime that may not call one.
    loaded = {};
  }
  return loaded;
}

/** Swaps two files in one step. Returns false if either is missing, or the system cannot. */
export function exchange(one: string, other: string): boolean {
  const [from, to] = [Buffer.from(`${one}\0`), Buffer.from(`${other}\0`)];
  const { renameat2, renamex_np } = native();
  return (
    (renameat2?.(AT_FDCWD, from, AT_FDCWD, to, EXCHANGE) ?? renamex_np?.(from, to, EXCHANGE)) === 0
  );
}

/** True only if it is certain that no process has the file open for writing. */
export function hasNoWriter(path: string): boolean {
  const { fcntl } = native();
  if (!fcntl) return false;
  const descriptor = openSync(
    path,
    constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK,
  );
  try {
    // Linux grants a read lease only then. Whoever opens the file during it sends us a signal,
    // which must be one that is ignored.
    return (
      fcntl(descriptor, F_SETSIG, SIGURG) === 0 && fcntl(descriptor, F_SETLEASE, F_RDLCK) === 0
    );
  } finally {
    closeSync(descriptor);
  }
}
