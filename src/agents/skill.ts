/** The embedded skill: each file's text, by its path within the skill's folder. */
export const SKILL_FILES: Readonly<Record<string, string>> = {};
