/** News of escalations: a ruling on the reader's proposal, and a challenge to its entry. */
import { liveEntry } from "../document/queries.ts";
import { openChallenges } from "../gate/challenges.ts";
import { type Closing, findEscalation, type Outcome } from "../gate/fold/escalations.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import type { Sql } from "../store/sql.ts";
import { oneLine } from "../text/text.ts";
import type { Untold } from "./item.ts";
import type { NewsSpan } from "./span.ts";

const OUTCOMES: Record<Outcome, string> = {
  accepted: "was accepted",
  amended: "was accepted in other words",
  rejected: "was rejected",
  superseded: "was accepted, in place of what it clashed with",
  coexist: "was accepted, beside what it clashed with",
  withdrawn: "was withdrawn",
  cleared: "needs no ruling any more",
};

export function caseNews(span: NewsSpan): Untold[] {
  const { sql, reader } = span;
  const events = span
    .events("escalation_opened", "escalation_closed", "escalation_reopened")
    .filter(({ id, seq }) => seq > span.after(id));
  let challenges: ReturnType<typeof openChallenges> | undefined;
  // Only the last turn that each case took still holds.
  return [...new Map(events.map((event) => [event.id, event])).values()].flatMap(
    (event): Untold | [] => {
      const { id, seq, author } = event;
      const record = findEscalation(sql, id);
      if (!record || author === reader) return [];
      const held = findProposal(sql, record.escalation.proposal ?? "")?.proposal;
      const isOwn = (held?.author_ref ?? record.opened_by) === reader;
      const item = { id, seq, personal: true, author_ref: author };
      const what = held ? `Your proposal ${held.id}` : "Your case";
      const said = held?.content.text ? ` It said: ${oneLine(held.content.text, 120)}` : "";
      if (event.type === "escalation_closed") {
        // With `--by`, the ruling is the very write that the reader made.
        if (!isOwn || (held?.ruling && record.opened_at === event.at)) return [];
        const outcome = held ? OUTCOMES[event.outcome] : `is closed: ${event.outcome}`;
        const text = `${what} ${outcome}.${resultOf(sql, event, held?.content.text) || said}`;
        return { ...item, kind: "ruling", author_ref: event.by ?? author, text };
      }
      if (event.type === "escalation_reopened" && isOwn) {
        const text = `The ruling is undone. ${what} waits for a person again.${said}`;
        return { ...item, kind: "reopened", author_ref: event.by, text };
      }
      if (isOwn) return [];
      challenges ??= openChallenges(sql);
      const against = [...challenges].flatMap(([entry, all]) => {
        const challenge = all.find((one) => one.id === id);
        return challenge && liveEntry(sql, entry)?.author_ref === reader
          ? { entry, challenge }
          : [];
      });
      if (!against[0]) return [];
      const { kind, text: words } = against[0].challenge;
      const entries = against.map(({ entry }) => entry).join(", ");
      const heading = `Your ${entries} stands until a person rules on this ${kind}`;
      const text = words ? `${heading}: ${words}` : heading;
      return { ...item, kind: "challenge", text };
    },
  );
}

/** What has become of the entry since, as a rollback may have undone the ruling's work. */
function resultOf(sql: Sql, { entry, outcome }: Closing, proposed: string | undefined): string {
  if (!entry || !proposed || outcome === "rejected" || outcome === "withdrawn") return "";
  const live = liveEntry(sql, entry);
  return live ? ` ${entry} now reads: ${live.text}` : ` But ${entry} no longer stands.`;
}
