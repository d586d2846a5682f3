/**
 * Other names for a command's fields, which callers try because a neighbouring command has them.
 * Each can mean only one thing, so it works. None is listed in help.
 */
type Synonyms = Readonly<Record<string, string>>;

const base = { base_version: "base" };
const retiring = { ...base, reason: "summary", why: "summary" };
const planning = { assignee: "assign", to: "assign", depends_on: "blocked_by", refs: "ref" };
const delivering = { evidence: "wrote", file: "wrote", files: "wrote", summary: "result" };
const explaining = { why: "reason", summary: "reason" };
const wording = { content: "text", message: "text" };
const stating = { ...base, ...wording, reason: "basis", why: "basis", ref: "refs" };

const SYNONYMS: Readonly<Record<string, Synonyms>> = {
  add: { ...stating, replace: "replaces", supersede: "replaces", supersedes: "replaces" },
  update: { ...stating, id: "target" },
  remove: { ...retiring, id: "ids" },
  done: { ...retiring, id: "ids", wrote: "evidence", result: "summary" },
  replace: { ...retiring, id: "old", new: "with" },
  dispute: { reason: "why" },
  search: { query: "text" },
  diff: { since: "from" },
  "task add": { ...planning, text: "title" },
  "task update": planning,
  "task done": delivering,
  "task handoff": { ...delivering, assign: "to" },
  "task fail": explaining,
  "task release": explaining,
  "task cancel": explaining,
  "task gate": explaining,
  "dispatch return": delivering,
  "handoff close": { wrote: "evidence", result: "summary" },
  "inbox send": wording,
  "journal add": wording,
};

export function synonymsOf(command: string): Synonyms {
  return SYNONYMS[command] ?? {};
}
