import handoffs from "../../skill/references/handoffs.md" with { type: "text" };
import proposals from "../../skill/references/proposals.md" with { type: "text" };
import team from "../../skill/references/team.md" with { type: "text" };
import trouble from "../../skill/references/trouble.md" with { type: "text" };
import skill from "../../skill/SKILL.md" with { type: "text" };

/** The embedded skill: each file's text, by its path within the skill's folder. */
export const SKILL_FILES: Readonly<Record<string, string>> = {
  "SKILL.md": skill,
  "references/proposals.md": proposals,
  "references/handoffs.md": handoffs,
  "references/team.md": team,
  "references/trouble.md": trouble,
};
