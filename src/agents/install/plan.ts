/** What an installer found, what it would change, and its report. Only `apply` writes. */
import { existsSync, readdirSync, rmdirSync } from "node:fs";
import { dirname } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Environment } from "../../system/environment.ts";
import { StewardError } from "../../system/errors.ts";
import { lastingCommand } from "../../system/lasting-command.ts";
import { ancestors } from "../../system/worktree.ts";
import { maskSecrets } from "../../text/secrets.ts";
import { NAME } from "../hosts/host.ts";
import { Draft, type FileChange } from "./draft.ts";
import { type Receipts, readReceipts, saveReceipts } from "./receipts.ts";

export const PARTS = ["skill", "mcp", "hooks"] as const;
export type InstallPart = (typeof PARTS)[number];

/** One part at one host, as it was found. */
export interface InstallItem {
  /** The host's id; null for a folder of skills that no host was named for. */
  agent: string | null;
  part: InstallPart;
  path: string;
  state: "current" | "missing" | "outdated" | "refused";
  /** Why it is refused. */
  problem?: string;
}

export class InstallPlan {
  readonly items: InstallItem[] = [];
  readonly notes: string[] = [];
  readonly refusals: StewardError[] = [];
  readonly draft = new Draft();
  readonly receipts: Receipts;
  /** The words by which the hosts will start us. */
  readonly program: readonly string[];

  constructor(readonly env: Environment) {
    this.receipts = readReceipts(env);
    this.program = lastingCommand(env);
  }

  /** Plans one item. A refusal is kept with it, and does not stop the others. */
  add(item: Omit<InstallItem, "state">, work: () => InstallItem["state"] | undefined): void {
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

  changes(): FileChange[] {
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

export interface Report {
  dry_run: boolean;
  /** Whether any file changed, or would. */
  changed: boolean;
  items: {
    agent: string | null;
    part: InstallPart;
    path: string;
    action: "installed" | "updated" | "unchanged" | "removed";
  }[];
  /** What is left for the user to do or know. */
  notes: string[];
  /** In a dry run, the changes as a unified diff. */
  diff?: string;
}

export function reportOf(
  plan: InstallPlan,
  job: "install" | "uninstall",
  dryRun: boolean,
  ownKeys: readonly string[],
): Report {
  const actionOf = ({ state }: InstallItem): Report["items"][number]["action"] => {
    if (job === "uninstall") return "removed";
    return state === "missing" ? "installed" : state === "outdated" ? "updated" : "unchanged";
  };
  return {
    dry_run: dryRun,
    changed: plan.changes().length > 0,
    items: plan.items.map((item) => ({
      agent: item.agent,
      part: item.part,
      path: item.path,
      action: actionOf(item),
    })),
    notes: plan.notes,
    // The lines around ours may hold other servers' tokens, and an agent may be the one who reads
    // this.
    ...(dryRun && { diff: maskSecrets(plan.changes().map(diffOf).join(""), ownKeys) }),
  };
}

function diffOf({ kind, path, before, after }: FileChange): string {
  const name = (side: string | undefined): string => (side === undefined ? "/dev/null" : path);
  const text = (side: string | undefined): string =>
    kind === "link" && side ? `link to ${side}\n` : (side ?? "");
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(
    name(before),
    name(after),
    text(before),
    text(after),
    undefined,
    undefined,
    options,
  );
}
