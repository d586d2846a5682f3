import type { Tool } from "../tool.ts";
import { handoff } from "./handoff.ts";
import { getHistory, getStatus, listEscalations } from "./read.ts";
import { task, team } from "./team.ts";
import { disputeEntries, initStore, submitProposal } from "./write.ts";

/** At most nine, described in at most 8,000 bytes. */
export const TOOLS: readonly Tool[] = [
  submitProposal,
  getStatus,
  getHistory,
  listEscalations,
  initStore,
  disputeEntries,
  handoff,
  task,
  team,
];
