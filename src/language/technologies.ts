/** Technologies and other named choices, with the roles that each can fill. */
import catalogue from "./lexicons/stack-analyser.json" with { type: "json" };
import own from "./lexicons/technologies.json" with { type: "json" };

export interface Technology {
  /** The same for all its aliases. */
  name: string;
  /** A role is its name, then the words that describe it: "cache store backend". */
  roles: string[];
  /** The alias is also an ordinary word, and counts only when it is capitalised. */
  needsCapital: boolean;
}

/**
 * In the lexicons, ", " separates a role's members, "|" a member's aliases, and "^" marks one that needs a capital.
 * Here they are one text with a line for each role, `role:,|go|golang|,|rust|`, which is searched as it stands:
 * a table of its members would take longer than all the look-ups of a command.
 */
const LINES = [...Object.entries(own), ...Object.entries(catalogue.roles)]
  .map(([role, members]) => `\n${role}:,|${members}|`)
  .join("")
  .toLowerCase()
  .replaceAll(", ", "|,|")
  .replaceAll("|^", "|^|");

/** A search of the text is slow when it fails, and most would. */
const WORDS = new Set(LINES.replaceAll(" ", "|").split("|"));

/** `alias` is in lower case, with single spaces. */
export function technologyNamed(alias: string): Technology | undefined {
  const last = alias.slice(alias.lastIndexOf(" ") + 1);
  if (!WORDS.has(last) && !WORDS.has(last.slice(0, -1))) return undefined;
  const exact = LINES.indexOf(`|${alias}|`);
  const at = exact < 0 && alias.length > 3 && alias.endsWith("s") ? LINES.indexOf(`|${alias.slice(0, -1)}|`) : exact;
  const needsCapital = LINES[at - 1] === "^";
  if (at < 0 || (needsCapital && exact < 0)) return undefined;
  const member = LINES.slice(LINES.lastIndexOf(",", at) + 2, LINES.indexOf("|", at + 1));
  const name = member.replace("^|", "").split("|", 1)[0] as string;
  return { name, roles: rolesOf(name), needsCapital };
}

export function opensName(word: string): boolean {
  return WORDS.has(word) && LINES.includes(`|${word} `);
}

function rolesOf(name: string): string[] {
  const roles: string[] = [];
  for (let at = LINES.indexOf(`|${name}|`); at >= 0; at = LINES.indexOf(`|${name}|`, at + 1)) {
    const line = LINES.lastIndexOf("\n", at) + 1;
    roles.push(LINES.slice(line, LINES.indexOf(":", line)));
  }
  return roles;
}
