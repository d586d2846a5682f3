/** An escalation laid out for a person, the same on the page, in the terminal and in a form. */
import { runtime } from "#runtime";
import { currentVersion } from "../../document/queries.ts";
import type { Sql } from "../../store/sql.ts";
import type { Store } from "../../store/store.ts";
import { type EscalationRecord, requireEscalation } from "../fold/escalations.ts";
import { type Choices, choicesOf, whatIsLeft } from "./case-choices.ts";
import { type ClosedCase, closedCase } from "./case-closed.ts";
import { draftOf } from "./case-draft.ts";
import { type Gauge, gaugesOf } from "./case-gauges.ts";
import { resultOf } from "./case-result.ts";
import { openSides } from "./case-sides.ts";
import { briefOf, type EscalationBrief, entriesOf } from "./escalation-brief.ts";
import { asItStands, rehearse, settleAsShown } from "./rehearsal.ts";
import { REVISION_LENGTH, revisionOfRuling } from "./ruling.ts";

export interface CaseView extends Choices, ClosedCase {
  /**
   * Of an open case, it changes with all that is shown and all that a choice would do, and with
   * nothing else. Of a closed one, it names the ruling.
   */
  revision: string;
  /** More about why it waits, where there is more. */
  detail?: string;
  /** Why it offers less than it did. */
  left?: string;
  /** The text that an amendment starts from. */
  draft: string;
  gauges: Gauge[];
}

export interface CaseShown {
  brief: EscalationBrief;
  view: CaseView;
}

/** It only reads, and asks no judge. */
export function showCase(store: Store, sql: Sql, id: string): CaseShown {
  const record = requireEscalation(sql, id);
  const { closing } = record;
  if (!closing) return showOpen(store, sql, record);
  const brief = briefOf(sql, record);
  const view = {
    revision: revisionOfRuling(id, closing.seq),
    ...groundsOf(brief),
    ...closedCase(sql, record, closing),
    choices: [],
    amendments: [],
    draft: "",
  };
  return { brief, view };
}

function groundsOf(brief: EscalationBrief): Pick<CaseView, "detail" | "gauges"> {
  const detail = brief.reason === "dispute" ? brief.conflicts.at(-1)?.why : brief.detail;
  return { detail, gauges: gaugesOf(brief) };
}

function showOpen(store: Store, sql: Sql, record: EscalationRecord): CaseShown {
  const { escalation } = record;
  const shown = asItStands(store, sql, escalation);
  const brief = briefOf(sql, { ...record, escalation: shown }, currentVersion(sql));
  const involved = entriesOf(brief).map(({ id }) => id);
  const choices = choicesOf(brief, (answer) => {
    const tried = rehearse(store, sql, escalation, answer, settleAsShown(shown));
    return tried && "closing" in tried.settlement ? resultOf(sql, tried.edit, involved) : undefined;
  });
  const view = {
    ...groundsOf(brief),
    ...openSides(sql, brief, escalation.version),
    ...choices,
    left: whatIsLeft(brief, choices),
    draft: draftOf(sql, escalation),
  };
  const revision = runtime.sha256(JSON.stringify([brief, view])).slice(0, REVISION_LENGTH);
  return { brief, view: { revision, ...view } };
}
