import * as z from "zod/mini";
import { hostAuthor } from "../../agents/identity.ts";
import { countEntries, liveEntry, metaOf } from "../../store/entries.ts";
import { openEscalationIds, ruledByAgents } from "../../store/views/escalations.ts";
import { listHandoffs } from "../../store/views/handoffs.ts";
import { identityOf, settingsOf } from "../../store/views/settings.ts";
import { Board } from "../../team/board.ts";
import { pageRead } from "./read.ts";

/** The head of the page. */
export const overview = pageRead("overview", z.object({}), (sql, _, context) => ({
  ...metaOf(sql),
  store_id: identityOf(sql).store_id,
  goal: liveEntry(sql, "goal")?.text ?? "",
  judge: settingsOf(sql).judge,
  // Where an agent started the server, its name must not end up on a person's rulings.
  person: hostAuthor(context.env) ? "" : context.author,
  behind: context.store().behind,
  ruled_by_agents: ruledByAgents(sql, 10),
  counts: {
    escalations: openEscalationIds(sql).length,
    document: Object.values(countEntries(sql)).reduce((sum, amount) => sum + amount),
    tasks: new Board(sql, context.env.now()).count(["state IN ('pending', 'in_progress')"]),
    handoffs: listHandoffs(sql).length,
  },
}));
