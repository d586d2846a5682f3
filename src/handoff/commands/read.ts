import { existsSync } from "node:fs";
import * as z from "zod/mini";
import { defineOperation } from "../../operations/operation.ts";
import * as field from "../../text/fields.ts";
import { lines } from "../../text/style.ts";
import { find, storeless } from "../find.ts";
import {
  findHandoff,
  type HandoffOutcome,
  type HandoffSummary,
  listHandoffs,
  statusOf,
  summarize,
} from "../fold.ts";
import { whereNow } from "../moved.ts";
import type { Handoff } from "../record.ts";
import { renderPackage } from "../render/package.ts";
import { renderPrompt } from "../render/prompt.ts";
import { code } from "../render/quoting.ts";
import { callerOf, LOCAL_DOORS, overHttp, targetFields } from "./shared.ts";

const PAGE = 50;

export const handoffList = defineOperation({
  name: "handoff list",
  summary: "List the open handoffs, newest first",
  details: "Without a store it lists the packages in ~/.codex/handoffs.",
  examples: ["handoff list", "handoff list --all"],
  input: z.object({
    all: field.flag("Include the closed ones"),
    limit: z.optional(field.whole(`At most this many; ${PAGE} if left out`, 1)),
    offset: z.optional(field.whole("Skip this many")),
  }),
  access: "read",
  run({ all, limit = PAGE, offset = 0 }, context): { handoffs: HandoffSummary[]; total: number } {
    const caller = callerOf(context);
    const found =
      caller.store?.read((sql) => listHandoffs(sql, all)) ??
      storeless(caller).reverse().map(summarize);
    const { store } = caller;
    const handoffs = found.slice(offset, offset + limit).map((summary) => {
      if (!store || existsSync(summary.path)) return summary;
      const logged = store.read((sql) => findHandoff(sql, summary.id));
      const path = logged && whereNow(logged, store.root).path;
      return path && existsSync(path) ? { ...summary, path } : summary;
    });
    return { handoffs, total: found.length };
  },
  text({ handoffs, total }, style) {
    const rows = handoffs.map(
      ({ id, status, outcome, sender, receiver, created_at, next_action }) =>
        lines(
          [
            style.bold(id),
            outcome ?? status,
            style.line(receiver ? `${sender} → ${receiver}` : sender, 410),
            style.dim(style.line(`${created_at.slice(0, 16)}Z`)),
          ]
            .filter(Boolean)
            .join("  "),
          next_action && `    ${style.line(next_action)}`,
        ),
    );
    return (
      lines(rows, total > rows.length && `${rows.length} of ${total}; see --offset.`) ||
      "No handoffs."
    );
  },
});

export interface ShownHandoff extends Pick<HandoffSummary, "status" | "receiver"> {
  id: string;
  outcome: HandoffOutcome | null;
  /** The receiver's or the canceller's last word. */
  summary: string | null;
  paused: string[];
  prompt: string;
  /** Left out when only the prompt was asked for. */
  package?: Handoff;
  warnings: string[];
}

export const handoffShow = defineOperation({
  name: "handoff show",
  summary: "Print a package, or its start-up prompt",
  examples: ["handoff show H-1", "handoff show HANDOFF.md --prompt"],
  input: z.object({ ...targetFields, prompt: field.flag("Only the prompt for the receiver") }),
  positionals: ["target"],
  access: "read",
  doors: [...LOCAL_DOORS, "mcp"],
  document: true,
  run({ target, prompt }, context): ShownHandoff {
    const caller = callerOf(context, target);
    const { handoff: record, logged, path, tampered } = find(caller, target);
    const handoff = { ...record, path };
    return {
      id: handoff.id,
      status: logged ? statusOf(logged) : null,
      receiver: logged?.accepted?.author ?? null,
      outcome: logged?.closed?.outcome ?? null,
      summary: logged?.closed?.summary ?? null,
      paused: logged?.accepted?.paused ?? [],
      prompt: renderPrompt(handoff, caller.store?.home === "git"),
      package: prompt ? undefined : handoff,
      warnings: [
        ...caller.warnings,
        ...(tampered ? [`${path} cannot be trusted. ${tampered}`] : []),
      ],
    };
  },
  text({ package: handoff, prompt, status, receiver, outcome, summary, paused, warnings }, style) {
    if (!handoff) return prompt;
    const facts = [
      status ?? "delivered",
      receiver && `receiver ${code(receiver)}`,
      outcome,
      summary && code(summary),
      paused.length > 0 && `paused ${paused.map(code).join(" ")}`,
    ];
    const notes = warnings.map((warning) => `> ${style.line(warning, 4096)}\n`);
    return lines(notes, renderPackage(handoff, facts.filter(Boolean).join(", ")));
  },
});

export const httpShow = overHttp(handoffShow, ["prompt"]);
