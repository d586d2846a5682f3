import * as z from "zod/mini";
import { operations } from "../../handoff/commands/index.ts";
import { familyTool } from "../family.ts";
import type { Tool } from "../tool.ts";

const texts = z.array(z.string());

export const handoff: Tool = familyTool({
  name: "handoff",
  description:
    "Hand work off, or take it over. create needs next and check, and returns the receiver's prompt. " +
    "help: true gives all of an action's fields.",
  operations,
  listed: `next check mode receiver_task write_authorized merge_back evidence_chain writable writable_dirty read_only
    avoid goal state completed unfinished blocker side_effect from with_patch format lang out
    target despite_drift apply_patch outcome summary evidence offset`,
  useless: ["encoding"],
  published: { avoid: texts, completed: texts, unfinished: texts },
  notes: {
    target: "H-n or a path",
    check: "Test command; not run",
    mode: "1 takeover, 2 slice, 3 fix plan",
    completed: "TEXT :: FILE",
    unfinished: "TEXT :: CRITERIA",
  },
});
