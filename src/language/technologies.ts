/** Technologies and other named choices, with the roles that each can fill. */
import catalogue from "./lexicons/stack-analyser.json" with { type: "json" };
import own from "./lexicons/technologies.json" with { type: "json" };

export interface Technology {
  /** The same for all its aliases. */
  name: string;
  /** A role is its name, then the words that describe it: "cache store backend". */
  roles: string[];
}

let byAlias: Map<string, Technology> | undefined;

/**
 * A role's members are separated by ", " and a member's aliases by "|".
 * An alias marked "^" is also an ordinary word, and counts only when it is capitalised.
 */
function load(): Map<string, Technology> {
  const loaded = new Map<string, Technology>();
  for (const members of [own, catalogue.roles]) {
    for (const [role, list] of Object.entries(members)) {
      for (const member of list.toLowerCase().split(", ")) {
        const aliases = member.split("|");
        const first = aliases[0] as string;
        const technology = loaded.get(first) ?? { name: first.replace("^", ""), roles: [] };
        technology.roles.push(role);
        for (const alias of aliases) if (!loaded.has(alias)) loaded.set(alias, technology);
      }
    }
  }
  return loaded;
}

/** `phrase` is in lower case, with single spaces. */
export function technologyNamed(phrase: string, capitalised: boolean): Technology | undefined {
  byAlias ??= load();
  const singular = phrase.length > 3 && phrase.endsWith("s") ? byAlias.get(phrase.slice(0, -1)) : undefined;
  return byAlias.get(phrase) ?? singular ?? (capitalised ? byAlias.get(`^${phrase}`) : undefined);
}
