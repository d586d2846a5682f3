/**
 * Settles which records are in force. A replacement is often noted on one side only, or only in the
 * folder's index.
 */
import { dirname } from "node:path";
import type { Section } from "../document/sections.ts";
import { oneLine } from "../text/text.ts";
import { type AdrState, adrStatusOf } from "./adr-status.ts";
import { cellsOf } from "./blocks.ts";
import type { Source, SourcePart } from "./part.ts";
import { type DecisionRecord, idIn, plainNumber, RECORD_ID, stemOf } from "./records.ts";

const LINK = /\[([^\]]*)\]\(([^)#\s]*)[^)]*\)/.source;
const FILE_NAME = /\b(\d{3,5}-[a-z][\w-]*)/.source;
const BARE_NUMBER = /(?:#|(?<=^[["' ]{0,3}|, ["']?|and ))(\d{1,5})(?![\d-]|\.\d| [a-z]{4})/.source;
const MENTION = new RegExp(`${LINK}|${FILE_NAME}|(?<![a-z])${RECORD_ID}|${BARE_NUMBER}`, "gi");

class RecordLookup {
  private readonly byStem: Map<string | undefined, DecisionRecord[]>;
  private readonly byNumber: Map<string | undefined, DecisionRecord[]>;

  constructor(records: readonly DecisionRecord[]) {
    this.byStem = Map.groupBy(records, ({ stem }) => stem);
    this.byNumber = Map.groupBy(records, ({ number }) => number);
  }

  /** The records that `words` in `file` refer to. A number that two records share names neither. */
  namedIn(words: string, file: string): DecisionRecord[] {
    const single = (found: DecisionRecord[] = []): DecisionRecord | undefined =>
      [
        found.filter(({ part, stem }) => stem === undefined && part.file === file),
        found.filter(
          ({ part, stem }) => stem !== undefined && dirname(part.file) === dirname(file),
        ),
        found.filter(({ stem }) => stem !== undefined),
      ].find((near) => near.length === 1)?.[0];
    return [...words.matchAll(MENTION)].flatMap(
      ([, label = "", target = "", name = "", id, bare]) => {
        const stem = stemOf(target || name);
        const digits = id ?? bare ?? idIn(label) ?? /\d+/.exec(stem)?.[0] ?? /\d+/.exec(label)?.[0];
        // A link that leads to no file here may still give the number, unless it leads out of the
        // project.
        const numbered =
          digits && !/^https?:/.test(target) ? this.byNumber.get(plainNumber(digits)) : [];
        return single(this.byStem.get(stem)) ?? single(numbered) ?? [];
      },
    );
  }
}

/** Takes in the rows of an index that list a record as no longer in force. */
function readIndex({ file, text }: Source, lookup: RecordLookup): void {
  for (const row of text.split("\n").filter((line) => line.startsWith("|") && line.length < 2000)) {
    const [first = "", ...cells] = cellsOf(row);
    const [record] = lookup.namedIn(first, file);
    const said = cells.filter((cell) =>
      /^[^\p{L}]*(?:super[sc]eded|(?:deprecated|replaced)(?: by|[^\p{L}]*$))/iu.test(cell),
    );
    if (!record || said.length === 0 || record.adrStatus.partly) continue;
    const { state } = adrStatusOf(said, "");
    if (state !== "retired") continue;
    record.adrStatus.state = state;
    record.adrStatus.replacedBy.push(...said);
  }
}

/** Adds the state to the first line, which would otherwise read like a decision in force. */
function move(part: SourcePart, section: Section, state: AdrState): void {
  const { text } = part.content;
  part.section = section;
  if (!text.split("\n", 1)[0]?.toLowerCase().includes(state))
    part.content.text = text.replace(/$/m, ` (${state})`);
}

/** Gives each record's part its section and its successor. Returns what the reader should check. */
export function resolveSuccessors(
  records: readonly DecisionRecord[],
  indexes: readonly Source[],
): string[] {
  const lookup = new RecordLookup(records);
  for (const index of indexes) readIndex(index, lookup);
  const successors = new Map<DecisionRecord, DecisionRecord>();
  for (const record of records) {
    const { adrStatus, part } = record;
    // What is only proposed, or was turned down, has replaced nothing.
    if (adrStatus.state === "proposed" || adrStatus.state === "rejected") continue;
    for (const older of adrStatus.replaces.flatMap((words) => lookup.namedIn(words, part.file))) {
      if (older !== record && !older.adrStatus.partly) successors.set(older, record);
    }
  }
  return records.flatMap((record) => {
    const { adrStatus, part } = record;
    const named = adrStatus.replacedBy.flatMap((words) => lookup.namedIn(words, part.file));
    const successor = named.find((other) => other !== record) ?? successors.get(record);
    if (successor || adrStatus.state === "retired") part.retired = { successor: successor?.part };
    else if (adrStatus.state === "proposed") move(part, "open_questions", adrStatus.state);
    else if (adrStatus.state === "rejected") move(part, "dead_ends", adrStatus.state);
    if (successor || adrStatus.replacedBy.length === 0) return [];
    const words = oneLine(adrStatus.replacedBy.join(", "), 80);
    return [
      `${part.file}:${part.line} is superseded, but "${words}" names no single record of this ` +
        "import.",
    ];
  });
}
