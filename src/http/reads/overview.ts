import * as z from "zod/mini";
import { countEntries, liveEntry, metaOf } from "../../document/queries.ts";
import { openEscalationIds, ruledByAgents } from "../../gate/fold/escalations.ts";
import { listHandoffs } from "../../handoff/fold.ts";
import { settingsOf } from "../../settings/fold.ts";
import { identityOf } from "../../store/identity.ts";
import { hostAuthor } from "../../system/author.ts";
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
