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

interface Lexicon {
  /**
   * One text with a line for each role, `role:,|go|golang|,|rust|`, which is searched as it stands:
   * a table of its members would take longer than all the look-ups of a command.
   */
  lines: string;
  /** Rules most words out first, since searching the text for an absent word is slow. */
  words: Set<string>;
}

let loaded: Lexicon | undefined;

/**
 * In the files, ", " separates a role's members, "|" a member's aliases, and "^" marks one that
 * needs a capital.
 */
function lexicon(): Lexicon {
  if (loaded) return loaded;
  const lines = [...Object.entries(own), ...Object.entries(catalogue.roles)]
    .map(([role, members]) => `\n${role}:,|${members}|`)
    .join("")
    .toLowerCase()
    .replaceAll(", ", "|,|")
    .replaceAll("|^", "|^|");
  loaded = { lines, words: new Set(lines.replaceAll(" ", "|").split("|")) };
  return loaded;
}

/** `alias` is in lower case, with single spaces. */
export function technologyNamed(alias: string): Technology | undefined {
  const { lines, words } = lexicon();
  const last = alias.slice(alias.lastIndexOf(" ") + 1);
  if (!words.has(last) && !words.has(last.slice(0, -1))) return undefined;
  const exact = lines.indexOf(`|${alias}|`);
  const at =
    exact < 0 && alias.length > 3 && alias.endsWith("s")
      ? lines.indexOf(`|${alias.slice(0, -1)}|`)
      : exact;
  const needsCapital = lines[at - 1] === "^";
  if (at < 0 || (needsCapital && exact < 0)) return undefined;
  const member = lines.slice(lines.lastIndexOf(",", at) + 2, lines.indexOf("|", at + 1));
  const name = member.replace("^|", "").split("|", 1)[0] as string;
  return { name, roles: rolesOf(name), needsCapital };
}

export function opensName(word: string): boolean {
  const { lines, words } = lexicon();
  return words.has(word) && lines.includes(`|${word} `);
}

function rolesOf(name: string): string[] {
  const { lines } = lexicon();
  const roles: string[] = [];
  for (let at = lines.indexOf(`|${name}|`); at >= 0; at = lines.indexOf(`|${name}|`, at + 1)) {
    const line = lines.lastIndexOf("\n", at) + 1;
    roles.push(lines.slice(line, lines.indexOf(":", line)));
  }
  return roles;
}
