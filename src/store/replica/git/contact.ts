/** What a replica last saw of its branch. It lies in the cache, where no clone can plant one. */
import { join } from "node:path";
import { runtime } from "#runtime";
import { unlessForbidden } from "../../../system/errors.ts";
import { readIfFile, replaceFile } from "../../../system/files.ts";
import type { Head } from "../../log.ts";

/** A commit whose files were found to be the replica's own log, up to this event. */
export interface Checked extends Head {
  commit: string;
}

export interface LastContact {
  checked?: Checked;
  /** When the branch was at that commit. Any failure since clears it. */
  at?: number;
  /** When the remote last kept us waiting in vain. */
  silentAt?: number;
}

export class Contact {
  private readonly path: string;

  constructor(cacheFolder: string, root: string) {
    this.path = join(cacheFolder, `contact-${runtime.sha256(root).slice(0, 16)}.json`);
  }

  read(): LastContact {
    try {
      return JSON.parse(readIfFile(this.path) ?? "{}");
    } catch {
      return {};
    }
  }

  /** Without it the next contact only takes longer, so a sandbox may forbid it. */
  write(contact: LastContact): void {
    unlessForbidden(() => replaceFile(this.path, JSON.stringify(contact)));
  }
}

/** Either way, in case the clock was set back. */
export function isWithin(ms: number, moment: number | undefined): boolean {
  return moment !== undefined && Math.abs(Date.now() - moment) < ms;
}
