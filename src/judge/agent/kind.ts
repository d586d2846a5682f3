import { variable } from "../../system/environment.ts";
import { oneLine } from "../../text/text.ts";
import type { JudgeKind } from "../kind.ts";
import { AGENTS, findPrograms } from "./programs.ts";

const SENDS =
  "each new decision, dead end, finding or next action is sent to its model, " +
  "with the " +
  "goal and the live decisions, dead ends and findings. So are the files that you import. " +
  "That takes one call on your own plan or key, and a few seconds.";

export const agent: JudgeKind<"agent"> = {
  name: "agent",
  title: "your coding agent",
  note: `The judge is your own coding agent: ${SENDS}`,
  unjudged: "review_later",
  needsConsent: true,
  variables: { plain: ["HANDOFF_JUDGE_AGENT"], secret: [] },
  offer(env) {
    const [found] = findPrograms(env);
    const gain = "It catches the contradictions in fresh words that the built-in rules miss";
    return found && `Your ${found.name} can be the judge. ${gain}: ${SENDS}`;
  },
  setup(env) {
    const found = findPrograms(env).map(({ path }) => path);
    if (found.length > 0) return { ready: true, detail: `It starts ${found.join(", or else ")}.` };
    const picked = variable(env, "HANDOFF_JUDGE_AGENT");
    const all = AGENTS.join(", ");
    return picked
      ? {
          ready: false,
          detail:
            `HANDOFF_JUDGE_AGENT picks ${oneLine(picked, 40)}, ` +
            `which is not one of ${all} on PATH.`,
          fix: "correct or unset HANDOFF_JUDGE_AGENT",
        }
      : {
          ready: false,
          detail: `None of ${all} is on PATH.`,
          fix: "install one of them, and log in to it",
        };
  },
  open: async (env, model) => (await import("./model.ts")).createAgentModel(env, model),
};
