/** A held proposal in a person's words. */
import { type Content, plain, TEXT_FIELDS } from "../../document/entry.ts";
import { entryAt, latestEntry } from "../../document/queries.ts";
import { isTextSection } from "../../document/sections.ts";
import type { Sql } from "../../store/sql.ts";
import type { Amendment } from "../fold/escalations.ts";
import type { Recorded } from "../fold/proposals.ts";
import { planChange } from "../plan.ts";

/** A key's value restates the words, and evidence was gathered for them. References stay. */
const BOUND_TO_WORDS = [...TEXT_FIELDS, "evidence"] as const;

export function amended(sql: Sql, proposal: Recorded, amendment?: Amendment): Recorded {
  if (!amendment) return proposal;
  const { content: given, base_version } = amendment;
  const { text, key, scope, refs } = proposal.content;
  const target = proposal.operation === "update" && latestEntry(sql, proposal.target ?? "");
  if (plain(given.text) === plain(text ?? (target ? target.text : "")))
    return { ...proposal, base_version, content: { ...proposal.content, ...given } };
  // An update leaves alone what it does not name, so the target's own value must be cleared.
  const cleared = target && plain(given.text) !== plain(target.text) && { key: "", value: "" };
  const slot = given.value ? { key, scope } : cleared;
  return { ...proposal, base_version, content: { refs, ...slot, ...given } };
}

/** The fields that the proposal had, and that its amended form has not. */
export function fieldsLeftOut(proposed: Partial<Content>, taken: Partial<Content>): string[] {
  return BOUND_TO_WORDS.filter((field) => proposed[field]?.length && !taken[field]?.length);
}

/**
 * The lines that others wrote into a text after the proposal's base, which plain acceptance would
 * keep and these words lack. Whoever starts from the proposal's text drops them without knowing.
 */
export function linesReverted(sql: Sql, proposal: Recorded, words?: string): string[] {
  const { section, operation, base_version } = proposal;
  if (!words || !isTextSection(section) || operation !== "update") return [];
  const { target, content } = planChange(sql, proposal);
  const linesOf = (text = ""): Set<string> => new Set(text.split("\n").map(plain));
  const read = linesOf(entryAt(sql, section, base_version)?.text);
  const [merged, kept] = [linesOf(content.text), linesOf(words)];
  return (target?.text.split("\n") ?? []).filter((line) => {
    const said = plain(line);
    return said && !read.has(said) && merged.has(said) && !kept.has(said);
  });
}
