/** The commands that somebody may have meant by a word that is none. */
import { SECTIONS } from "../document/sections.ts";
import { matchName } from "../text/ids.ts";

/** Our word, and those that other tools have for it. */
const OTHER_WORDS: Readonly<Record<string, string>> = {
  add: "create new append record write post propose log",
  create: "add new",
  update: "edit change set modify assign",
  replace: "supersede correct override",
  remove: "delete rm drop retire",
  cancel: "delete rm drop remove abandon",
  done: "complete finish close",
  close: "done complete finish",
  claim: "take start next",
  release: "unclaim",
  accept: "claim take resume",
  show: "get view read list ls cat",
  list: "ls status read show search",
  send: "add write post",
  search: "find grep query",
  history: "log",
  escalations: "conflicts pending",
  inbox: "message messages msg",
};

const letters = (word: string): string => [...new Set(word)].sort().join("");

function meaning(typed: string, words: readonly string[]): string[] {
  return words.filter((word) => OTHER_WORDS[word]?.split(" ").includes(typed));
}

/** Of `words`, those that mean the same as the typed one or, failing that, look like it. */
export function wordsLike(typed: string, words: readonly string[]): string[] {
  const same = meaning(typed, words);
  if (same.length > 0) return same;
  return words.filter(
    (word) => word.startsWith(typed.slice(0, 3)) || letters(word) === letters(typed),
  );
}

/** `names` are whole commands, so that `claim` finds `task claim`. */
export function commandsLike(typed: string, names: readonly string[]): string[] {
  const section = matchName(typed, SECTIONS) ?? matchName(`${typed}s`, SECTIONS);
  if (section) return [`add ${section} TEXT`, `show ${section}`];
  const firstWords = [...new Set(names.map((name) => name.replace(/ .*/, "")))];
  const meant = [
    ...meaning(typed, firstWords),
    ...names.filter((name) => name.endsWith(` ${typed}`)),
  ];
  return meant.length > 0 ? meant : wordsLike(typed, firstWords);
}
