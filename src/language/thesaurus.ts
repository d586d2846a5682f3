/** English words and phrases that mean the same in a project's notes, and how much each says. */
import groups from "./lexicons/thesaurus.json" with { type: "json" };

export interface Sense {
  /** The first word of its group. */
  head: string;
  /** A `function` word is grammar. A `light` one ("use", "service") says little of a topic. */
  kind: keyof typeof groups;
}

let senses: Map<string, Sense> | undefined;

function load(): Map<string, Sense> {
  const loaded = new Map<string, Sense>();
  for (const kind of ["function", "light", "content"] as const) {
    for (const group of groups[kind].join("; ").split("; ")) {
      const words = group.split(",");
      const sense = { head: words[0] as string, kind };
      for (const word of words) loaded.set(word, sense);
    }
  }
  return loaded;
}

/** The word and its possible dictionary forms. Guessing spares stemming every lexicon at start. */
export function baseForms(word: string): string[] {
  const [, root, ending] = /^(.{2,}?)(ies|ied|ing|ed|es|s|ly)$/.exec(word) ?? [];
  if (!root || word.endsWith("ss")) return [word];
  if (ending === "s") return [word, root];
  if (ending === "ly") return [word, root, root.replace(/al$/, "")];
  if (ending === "ies" || ending === "ied") return [word, `${root}y`];
  return [word, `${root}e`, root.at(-1) === root.at(-2) ? root.slice(0, -1) : root, root];
}

export function senseOf(forms: readonly string[]): Sense | undefined {
  senses ??= load();
  for (const form of forms) {
    const sense = senses.get(form);
    // Grammar does not inflect: "bed" is no form of "be".
    if (sense && (sense.kind !== "function" || form === forms[0])) return sense;
  }
  return undefined;
}
