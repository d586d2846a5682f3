/** Recording a proposal: the last point at which bad input is refused with nothing written. */
import { runtime } from "#runtime";
import { type Entry, plain } from "../document/entry.ts";
import type { Proposal } from "../document/proposal.ts";
import {
  currentVersion,
  entriesAt,
  liveEntries,
  liveEntry,
  requireEntry,
} from "../document/queries.ts";
import { isTextSection, sectionOf } from "../document/sections.ts";
import { nextId } from "../store/ids.ts";
import type { Sql } from "../store/sql.ts";
import type { Transaction } from "../store/transaction.ts";
import { badInput } from "../system/errors.ts";
import { LIMITS, oneLine } from "../text/text.ts";
import { findRequest, type Recorded } from "./fold/proposals.ts";

/** Returns the proposal's id, which for a repeated `request_id` is that of the first. */
export function record(tx: Transaction, proposal: Proposal): string {
  const digest = proposal.request_id && digestOf(proposal);
  const earlier = proposal.request_id
    ? findRequest(tx.sql, proposal.request_id)?.proposal
    : undefined;
  if (earlier && earlier.digest === digest) return earlier.id;
  if (earlier) {
    throw badInput(
      "request_id_reused",
      `The request_id "${proposal.request_id}" belongs to ${earlier.id}, which proposed something else.`,
      "Give each new proposal a request_id of its own.",
    );
  }
  const recorded = anchor(tx.sql, proposal);
  tx.append({ type: "proposal_submitted", ...recorded, digest }, proposal.author_ref);
  return recorded.id;
}

/** The author is left out, because a retry may come from another session. */
function digestOf({ section, operation, target, old, content, base_version }: Proposal): string {
  const fields = Object.entries(content).filter(([, value]) => value !== undefined);
  return runtime
    .sha256(JSON.stringify([section, operation, target, old, fields.sort(), base_version]))
    .slice(0, 16);
}

/** Ties the proposal to the document: gives it an id, a base, and the id of its target. */
function anchor(sql: Sql, proposal: Proposal): Recorded {
  const version = currentVersion(sql);
  const base_version = proposal.base_version ?? version;
  if (base_version > version) {
    throw badInput(
      "unknown_version",
      `base_version is ${base_version}, but the document is at version ${version}.`,
      "Read the version with: handoff-steward status",
    );
  }
  const { section, operation, content } = proposal;
  if (isTextSection(section) && operation === "append") {
    refuseOverlong(
      section,
      [liveEntry(sql, section)?.text, content.text].filter(Boolean).join("\n"),
    );
  }
  for (const id of proposal.supersedes ?? []) requireEntry(sql, id);
  const target = isTextSection(section) ? section : findTarget(sql, proposal, base_version);
  const spliced =
    isTextSection(section) && proposal.old ? { content: splice(sql, proposal, base_version) } : {};
  return { id: nextId(sql, "P"), ...proposal, ...spliced, target, base_version };
}

function refuseOverlong(section: string, text: string): void {
  if (text.length <= LIMITS.textCharacters) return;
  const message = `${section} would grow past ${LIMITS.textCharacters} characters.`;
  throw badInput(
    "too_large",
    message,
    `Shorten it with: handoff-steward update ${section} TEXT --base N`,
  );
}

function entriesAtBase(sql: Sql, { section }: Proposal, base: number): Entry[] {
  if (base === currentVersion(sql)) return liveEntries(sql, section);
  return entriesAt(sql, base).filter(({ id }) => sectionOf(id) === section);
}

function findTarget(sql: Sql, proposal: Proposal, base: number): string | undefined {
  if (proposal.target) return requireEntry(sql, proposal.target).id;
  if (!proposal.old) return undefined;
  const old = plain(proposal.old);
  const ids = entriesAtBase(sql, proposal, base).flatMap(({ id, text }) =>
    plain(text) === old ? id : [],
  );
  if (ids.length === 1) return ids[0];
  throw noSingleMatch(proposal, base, ids);
}

/** In a text section, `old` and `new` replace one passage. */
function splice(sql: Sql, proposal: Proposal, base: number): { text: string } {
  const parts = (entriesAtBase(sql, proposal, base)[0]?.text ?? "").split(proposal.old ?? "");
  if (parts.length !== 2)
    throw noSingleMatch(proposal, base, parts.length > 2 ? [`${parts.length - 1} places`] : []);
  const text = parts.join(proposal.content.text ?? "");
  refuseOverlong(proposal.section, text);
  return { text };
}

function noSingleMatch({ section, old }: Proposal, base: number, matches: string[]): Error {
  const quoted = `"${oneLine(old ?? "", 80)}"`;
  if (matches.length > 0) {
    const message = `${quoted} matches ${matches.join(", ")}.`;
    return badInput(
      "ambiguous_target",
      message,
      "Name the entry in content.id, or quote more of the text.",
    );
  }
  const message = `Nothing in ${section} at version ${base} reads ${quoted}.`;
  return badInput("unknown_id", message, `See the entries with: handoff-steward show ${section}`);
}
