/** What Linux says about the product's processes. */
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../support/sandbox.ts";

/** The process that has the log's write lock, and so is deciding, committing or projecting. */
export function lockHolder(box: Sandbox) {
  const { ino } = statSync(join(box.root, "steward.db"));
  const lock = new RegExp(`WRITE +(\\d+) +\\w+:\\w+:${ino} `);
  return Number(lock.exec(readFileSync("/proc/locks", "utf8"))?.[1]);
}

/** Also those that the product started by itself, and whose parent is dead. */
export function processesIn(box: Sandbox) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(box.folder);
    } catch {
      // It has just ended, or is another user's.
      return false;
    }
  });
}
