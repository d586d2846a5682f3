/** An installer's result. */
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { maskSecrets } from "../../text/secrets.ts";
import type { Change } from "./draft.ts";
import type { Item, Part, Plan } from "./plan.ts";

export interface Report {
  dry_run: boolean;
  /** Whether any file changed, or would. */
  changed: boolean;
  items: {
    agent: string | null;
    part: Part;
    path: string;
    action: "installed" | "updated" | "unchanged" | "removed";
  }[];
  /** What is left for the user to do or know. */
  notes: string[];
  /** In a dry run, the changes as a unified diff. */
  diff?: string;
}

export function reportOf(
  plan: Plan,
  job: "install" | "uninstall",
  dryRun: boolean,
  ownKeys: readonly string[],
): Report {
  const actionOf = ({ state }: Item): Report["items"][number]["action"] => {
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

function diffOf({ kind, path, before, after }: Change): string {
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
