import * as z from "zod/mini";
import { readOrStale } from "../../document/projected.ts";
import { findVersion } from "../../document/queries.ts";
import { type Look, lookForNews, setCursor } from "../../news/hear.ts";
import { otherBranchTest } from "../../operations/checkout.ts";
import { defineOperation } from "../../operations/operation.ts";
import { countFindings } from "../../review/count.ts";
import { keptWrites } from "../../store/kept-writes.ts";
import * as field from "../../text/fields.ts";
import { composeBrief } from "../compose.ts";
import { type BriefFacts, freshFacts, staleFacts } from "../facts.ts";
import { isShown, rulingsSince } from "../news.ts";
import { factsSince } from "../since.ts";
import { listGoals } from "../text.ts";

export type Brief = {
  /** Markdown, at most 8,000 bytes. */
  brief: string;
  author_ref: string;
} & ({ goal_id: string; version: number; root: string; stale?: true } | { goals: string[] });

export const brief = defineOperation({
  name: "brief",
  summary: "Print what a new session needs to know, in at most 8,000 bytes",
  details:
    "It says what it left out and how to get it. With several goals and none chosen, " +
    "it lists them.",
  examples: ["brief", "brief --as codex:session-1", "brief --since 12"],
  input: z.object({
    since: z.optional(field.version("Only the entries that changed after this version")),
  }),
  access: "read",
  asksRemote: true,
  document: true,
  async run({ since }, context): Promise<Brief> {
    const { author: author_ref, env } = context;
    const located = context.locate();
    if (located.found === "several")
      return { brief: listGoals(located.goals), author_ref, goals: located.goals };
    const store = located.found === "one" ? context.stores.at(located.root) : context.store();
    const kept = store.home === "git" ? await import("../kept.ts") : undefined;
    const briefOf = (facts: BriefFacts): Brief => {
      const { goal_id, version } = facts.meta;
      const sharing = { behind: store.behind !== undefined, unsent: keptWrites(store) };
      const text = composeBrief(
        {
          ...facts,
          ...sharing,
          kept: kept?.keptParts(store, author_ref),
          isOtherBranch: otherBranchTest(context),
        },
        author_ref,
      );
      return { brief: text, author_ref, goal_id, version, root: store.root, stale: facts.stale };
    };
    let look: Look | undefined;
    const result = readOrStale(
      store,
      (sql) => {
        const findings = countFindings(sql, store, env.cwd);
        const facts = { ...freshFacts(sql, author_ref, env.now()), findings };
        if (since === undefined) {
          look = lookForNews(sql, store, author_ref);
          return briefOf(facts);
        }
        const rulings = rulingsSince(sql, author_ref, findVersion(sql, since), env.now());
        return briefOf({ ...factsSince(sql, facts, since), team: [rulings, ...facts.team] });
      },
      (projected) => briefOf(staleFacts(projected)),
    );
    // Over MCP a reader at work gets its news beside the brief, which does not say what changed.
    if (look && (look.isFirst || context.door !== "mcp"))
      setCursor(look, (item) => isShown(item, result.brief));
    return result;
  },
  text: (result) => result.brief,
});

export const operations = [brief];
