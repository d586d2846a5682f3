/** Works out, from the store as it stands, what to propose for each part. */
import { runtime } from "#runtime";
import { contentOf, type Entry, fingerprintOf, plain, TEXT_FIELDS } from "../document/entry.ts";
import type { Proposal } from "../document/proposal.ts";
import { entryWithFingerprint, latestEntry, liveEntry } from "../document/queries.ts";
import { findEscalation } from "../gate/fold/escalations.ts";
import { findRequest, type ProposalRecord } from "../gate/fold/proposals.ts";
import type { Sql } from "../store/sql.ts";
import { LIMITS, oneLine } from "../text/text.ts";
import { EarlierImports } from "./earlier.ts";
import type { SourcePart } from "./part.ts";
import { Recuts } from "./recut.ts";
import { isTakenBack, standingRequest, wasTakenOut } from "./undo/marks.ts";

export interface Step {
  part: SourcePart;
  proposal: Proposal;
  /** What became of it when it was imported before. */
  earlier?: ProposalRecord;
  /** The entry that says it already, so that nothing need be proposed. */
  present?: string;
  /** The live entry that an earlier revision of the same record became. */
  revises?: Entry;
}

const hash = (value: unknown): string => runtime.sha256(JSON.stringify(value)).slice(0, 24);
const recordPrefix = (record: string): string => `import:${hash(record)}:`;

/**
 * Made from the words and the rules' section alone, so it survives a removed entry, a renamed file
 * or another judge.
 */
function requestIdOf({ section, guess, content, retired, record, knownAs }: SourcePart): string {
  const words = [
    guess ?? section,
    retired !== undefined,
    TEXT_FIELDS.map((field) => plain((field === "text" && knownAs) || content[field])),
    content.evidence ?? [],
  ];
  return `${record ? recordPrefix(record) : "import:"}${hash(words)}`;
}

/** One step for each distinct part. Parts that say the same share a step. */
export function stepsFor(
  sql: Sql | undefined,
  parts: readonly SourcePart[],
  author: string,
): Map<SourcePart, Step> {
  const byRequest = new Map<string, Step>();
  const fitter = sql && new Fitter(sql);
  const stepOf = (part: SourcePart): Step => {
    const request_id = sql ? standingRequest(sql, requestIdOf(part)) : requestIdOf(part);
    const twin = byRequest.get(request_id);
    if (twin) {
      const refs = [
        ...new Set([...(twin.proposal.content.refs ?? []), ...(part.content.refs ?? [])]),
      ];
      twin.proposal.content = contentOf({ ...twin.proposal.content, refs });
      return twin;
    }
    const where = oneLine(
      [part.line ? `${part.file}:${part.line}` : part.file, ...(part.under ?? [])].join(" › "),
    );
    const proposal: Proposal = {
      author_ref: part.author_ref || author,
      section: part.section,
      operation: "append",
      content: contentOf(part.content),
      summary: `Imported by ${author} from ${where}${part.id ? `, where it was ${part.id}` : ""}`,
      request_id,
      historical: part.retired && {},
    };
    const step: Step = { part, proposal, earlier: sql && findRequest(sql, request_id) };
    if (!step.earlier) fitter?.fit(step);
    byRequest.set(request_id, step);
    return step;
  };
  return new Map(parts.map((part) => [part, stepOf(part)]));
}

/** Changes the proposals that the store could not take as they are without losing words. */
class Fitter {
  private stateLength: number;
  /** The details of the statements that this import proposes, by fingerprint. */
  private readonly proposed = new Map<string, Proposal["content"]>();
  private readonly recuts = new Recuts(() => this.liveEntriesUnder("import:"));
  private readonly imported: EarlierImports;

  constructor(private readonly sql: Sql) {
    this.imported = new EarlierImports(sql, ({ proposal }) => isTakenBack(sql, proposal.id));
    this.stateLength = liveEntry(sql, "current_state")?.text.length ?? 0;
  }

  fit(step: Step): void {
    const { part, proposal } = step;
    const { text } = part.content;
    step.revises = this.earlierRevision(part) ?? this.recuts.earlierCut(part);
    // A revised record and an exported entry have an identity of their own, whatever they say.
    if (!step.revises && !part.id && !this.wasOpen(part)) step.earlier = this.imported.find(part);
    if (step.earlier) return;
    if (part.retired) {
      const kept = part.id ? latestEntry(this.sql, part.id) : undefined;
      const isHistory = kept && kept.status !== "active" && !wasTakenOut(this.sql, kept);
      if (isHistory && kept.text === text) step.present = kept.id;
    } else if (part.section === "goal") {
      if (plain(liveEntry(this.sql, "goal")?.text) === plain(text)) step.present = "goal";
      else asNote(proposal, "Goal", text);
    } else if (part.section === "current_state") {
      if (plain(liveEntry(this.sql, "current_state")?.text) === plain(text))
        step.present = "current_state";
      else if (this.stateLength + text.length < LIMITS.textCharacters)
        this.stateLength += text.length + 1;
      else asNote(proposal, "Current state", text);
    } else if (step.revises && part.section === "decisions" && step.revises.id.startsWith("D-")) {
      const cleared = { basis: "", ...proposal.content };
      Object.assign(proposal, { operation: "update", target: step.revises.id, content: cleared });
    } else {
      if (step.revises) proposal.supersedes = [step.revises.id];
      this.keepDetails(step);
    }
  }

  /** Whether it is finished now and was a next action before, wherever a judge had put it. */
  private wasOpen(part: SourcePart): boolean {
    if ((part.guess ?? part.section) !== "completed") return false;
    return findRequest(this.sql, requestIdOf({ ...part, guess: "next_actions" })) !== undefined;
  }

  /**
   * The gate folds an append into a live entry with the same text, details and all. Those of
   * another document may be about another occasion, so they become a note instead.
   */
  private keepDetails({ part, proposal }: Step): void {
    const key = fingerprintOf(part.section, part.content);
    const twin = entryWithFingerprint(this.sql, key) ?? this.proposed.get(key);
    if (!twin) this.proposed.set(key, part.content);
    const differing = TEXT_FIELDS.filter(
      (name) => twin && part.content[name] && plain(part.content[name]) !== plain(twin[name]),
    );
    if (differing.length === 0) return;
    // The details go into a note, whose first line keeps it apart from the other notes on the same
    // text.
    const excerpt = oneLine(differing.map((name) => part.content[name]).join("; "), 200);
    const text = `More on "${oneLine(part.content.text, 200)}": ${excerpt}`;
    Object.assign(proposal, {
      section: "notes",
      content: contentOf({ ...part.content, key: "", value: "", text }),
    });
  }

  private liveEntriesUnder(prefix: string): Entry[] {
    const requests = this.sql.column<string>(
      "SELECT request_id FROM proposals WHERE request_id > ? AND request_id < ? ORDER BY number",
      prefix,
      `${prefix}~`,
    );
    return requests.flatMap((request) => {
      const id = entryOf(this.sql, findRequest(this.sql, request) as ProposalRecord);
      return (id && liveEntry(this.sql, id)) || [];
    });
  }

  private earlierRevision({ record, content }: SourcePart): Entry | undefined {
    if (!record) return undefined;
    const entries = this.liveEntriesUnder(recordPrefix(record));
    // Two logs may share a file name and a number, so the titles must agree too, apart from their
    // status.
    const name = (text: string): string =>
      plain(text.split("\n", 1)[0]).replace(/[^\p{L}\p{N}]+/gu, "");
    const [ours, isFile] = [name(content.text), !record.includes("#")];
    return entries.findLast(
      ({ text }) =>
        isFile || sharedLength(name(text), ours) >= Math.min(16, name(text).length, ours.length),
    );
  }
}

function sharedLength(one: string, other: string): number {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

function asNote(proposal: Proposal, title: string, text: string): void {
  const titled = `${title}: ${text}`;
  Object.assign(proposal, {
    section: "notes",
    content: { ...proposal.content, text: titled.length > LIMITS.textCharacters ? text : titled },
  });
}

/** The entry that a proposal became, at once or by a ruling. */
export function entryOf(sql: Sql, { latest, held_as }: ProposalRecord): string | undefined {
  return latest?.entry ?? (held_as ? findEscalation(sql, held_as)?.closing?.entry : undefined);
}
