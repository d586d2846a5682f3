import type { Tool } from "../tool.ts";
import { getHistory, getStatus, listEscalations } from "./read.ts";
import { disputeEntries, initStore, submitProposal } from "./write.ts";

/** At most nine, described in at most 8,000 bytes. */
export const TOOLS: readonly Tool[] = [
  submitProposal,
  getStatus,
  getHistory,
  listEscalations,
  initStore,
  disputeEntries,
];
