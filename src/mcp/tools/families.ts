/** The tools that each stand for a family of commands: handoff, task and team. */
import * as z from "zod/mini";
import { operations as handoffs } from "../../handoff/commands/index.ts";
import { inboxSend } from "../../news/send.ts";
import { wait } from "../../news/wait.ts";
import { operations as dispatches } from "../../team/commands/dispatch.ts";
import { type Inbox, inboxList, inboxRead } from "../../team/commands/inbox.ts";
import { operations as journal } from "../../team/commands/journal.ts";
import { operations as tasks } from "../../team/commands/task.ts";
import { familyTool, fittingPage } from "../family.ts";
import type { Tool } from "../tool.ts";

/** Published in place of longer schemas. `help` and a wrong value both name the choices. */
const texts = z.array(z.string());

export const handoff: Tool = familyTool({
  name: "handoff",
  description: "Hand off or take over work. create needs next and check. help lists all fields.",
  changesFiles: true,
  operations: handoffs,
  listed: `next check mode receiver_task write_authorized merge_back evidence_chain writable
    writable_dirty read_only avoid goal state completed unfinished blocker side_effect
    from with_patch format lang out target despite_drift apply_patch outcome summary
    evidence offset`,
  useless: ["encoding"],
  published: { avoid: texts, completed: texts, unfinished: texts, receiver_task: z.string() },
  notes: {
    target: "H-n or a path",
    check: "Test command; not run",
    mode: "1 takeover, 2 slice, 3 fix plan",
    completed: "TEXT :: FILE",
    unfinished: "TEXT :: CRITERIA",
  },
});

export const task: Tool = familyTool({
  name: "task",
  description: "Claim a task before you work on it; finish with its claim number.",
  operations: tasks,
  listed: `id title description assign blocked_by priority gate ready mine after limit claim
    result wrote reason to verdict rework output`,
  useless: ["check"],
});

/** Marks as read only as many messages as one result can show. */
const inboxReadFitting: typeof inboxRead = {
  ...inboxRead,
  async run({ limit }, context) {
    const { messages } = (await fittingPage(inboxList, { limit }, context)) as Inbox;
    return inboxRead.run({ limit: Math.max(messages.length, 1) }, context) as Promise<Inbox>;
  },
};

export const team: Tool = familyTool({
  name: "team",
  description:
    "Delegate, message, journal your progress. dispatch_create needs to, context, task, " +
    "boundaries, return_format; close it once returned.",
  operations: [...dispatches, inboxSend, inboxReadFitting, inboxList, ...journal, wait],
  listed: `to context task boundaries return_format mode persist parent id nonce result wrote
    memory worklog failed remarks abandon text search after limit timeout`,
  published: { persist: texts },
  useless: ["check"],
});
