/**
 * What an installer found, and the changes that it would make. Nothing is written until `apply`.
 */
import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Environment } from "../../system/environment.ts";
import { StewardError } from "../../system/errors.ts";
import { ancestors } from "../../system/worktree.ts";
import { NAME } from "../hosts/host.ts";
import { type Change, Draft } from "./draft.ts";
import { type Receipts, readReceipts, saveReceipts } from "./receipts.ts";

export const PARTS = ["skill", "mcp", "hooks"] as const;
export type Part = (typeof PARTS)[number];

/** One part at one host, as it was found. */
export interface Item {
  /** The host's id; null for a folder of skills that no host was named for. */
  agent: string | null;
  part: Part;
  path: string;
  state: "current" | "missing" | "outdated" | "refused";
  /** Why it is refused. */
  problem?: string;
}

export class Plan {
  readonly items: Item[] = [];
  readonly notes: string[] = [];
  readonly refusals: StewardError[] = [];
  readonly draft = new Draft();
  readonly receipts: Receipts;

  constructor(readonly env: Environment) {
    this.receipts = readReceipts(env);
  }

  /** Plans one item. A refusal is kept with it, and does not stop the others. */
  add(item: Omit<Item, "state">, work: () => Item["state"] | undefined): void {
    try {
      const state = work();
      if (state) this.items.push({ ...item, state });
    } catch (error) {
      if (!(error instanceof StewardError)) throw error;
      this.refusals.push(error);
      this.items.push({ ...item, state: "refused", problem: error.message });
    }
  }

  note(note: string): void {
    if (!this.notes.includes(note)) this.notes.push(note);
  }

  changes(): Change[] {
    return this.draft.changes();
  }

  apply(): void {
    const { receipts, draft } = this;
    const made = new Set([...receipts.made_folders, ...draft.newFolders()]);
    // Saved first as well, so that a run which fails halfway can still be undone exactly.
    const mends = { ...readReceipts(this.env).mends, ...receipts.mends };
    saveReceipts(this.env, { ...receipts, mends, made_folders: [...made] });
    draft.commit();
    for (const { path, after } of draft.changes())
      if (after === undefined) removeEmptyFolders(dirname(path), made);
    saveReceipts(this.env, {
      ...receipts,
      made_folders: [...made].filter((folder) => existsSync(folder)),
    });
  }
}

/** Removes the folders that we made, and those of the skill, as far up as they are empty. */
function removeEmptyFolders(start: string, made: ReadonlySet<string>): void {
  for (const folder of ancestors(start).filter((candidate) => existsSync(candidate))) {
    const isOurs =
      made.has(folder) ||
      [folder, dirname(folder)].some((path) => path.endsWith(`/skills/${NAME}`));
    if (!isOurs || readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}
