/** Holds a write up against the project's files, before and after the gate, with no lock held. */
import type { Proposal } from "../../document/proposal.ts";
import type { Gate } from "../gate.ts";
import type { Verdict } from "../verdict.ts";
import { keepFindings, knownFindings } from "./known-findings.ts";
import { type ProjectPlace, projectFor } from "./project.ts";
import { editionOf, ruleFiles } from "./rule-files.ts";
import type { Rulebook } from "./rules.ts";
import { absenceWarnings, sightingsOf } from "./sightings.ts";

/** A batch or a server meets the same rules again and again. */
let latest: { edition: string; rulebook: Rulebook } | undefined;

export function withSightings({ store, folder }: Gate, proposal: Proposal): Proposal {
  if (!folder || proposal.sightings || !proposal.content.evidence?.length) return proposal;
  const sightings = sightingsOf(projectFor(store.root, folder), proposal);
  return sightings.length > 0 ? { ...proposal, sightings } : proposal;
}

export async function projectWarnings(
  gate: Gate,
  proposal: Proposal,
  verdict: Verdict,
): Promise<string[]> {
  const { section, operation, content, historical } = proposal;
  const decides = section === "decisions" && operation !== "remove" && content.text;
  if (!gate.folder || historical || !(decides || content.evidence?.length)) return [];
  const project = projectFor(gate.store.root, gate.folder);
  return [
    ...(await absenceWarnings(gate.store.env, project, proposal)),
    ...(decides ? await ruleWarnings(gate, project, proposal, verdict) : []),
  ];
}

async function ruleWarnings(
  { store, settings }: Gate,
  { top }: ProjectPlace,
  { content }: Proposal,
  { entry, dry_run }: Verdict,
): Promise<string[]> {
  const files = ruleFiles(top);
  if (files.length === 0) return [];
  const { describeRule, Rulebook, ruleFacts } = await import("./rules.ts");
  const edition = editionOf(files);
  if (latest?.edition !== edition) latest = { edition, rulebook: new Rulebook(files) };
  const rule = latest.rulebook.brokenBy({ text: "", ...content }, settings.conflict_probability);
  if (!rule) return [];
  if (entry && !dry_run) {
    const found = { kind: "breaks_rule", id: entry, facts: ruleFacts(rule), edition };
    keepFindings(store, [...knownFindings(store).filter(({ id }) => id !== entry), found]);
  }
  return [`This seems to break ${describeRule(rule)}. Follow the rule, or tell the user.`];
}
