/**
 * Settles which records are in force. A replacement is often noted on one side only, or only in the
 * folder's index.
 */
import { dirname } from "node:path";
import type { Section } from "../document/sections.ts";
import { oneLine } from "../text/text.ts";
import { cellsOf } from "./blocks.ts";
import type { Part, Source } from "./part.ts";
import { type DecisionRecord, idIn, plainNumber, RECORD_ID, stemOf } from "./records.ts";
import { type Status, standingOf } from "./standing.ts";

const LINK = /\[([^\]]*)\]\(([^)#\s]*)[^)]*\)/.source;
const FILE_NAME = /\b(\d{3,5}-[a-z][\w-]*)/.source;
const BARE_NUMBER = /(?:#|(?<=^[["' ]{0,3}|, ["']?|and ))(\d{1,5})(?![\d-]|\.\d| [a-z]{4})/.source;
const MENTION = new RegExp(`${LINK}|${FILE_NAME}|(?<![a-z])${RECORD_ID}|${BARE_NUMBER}`, "gi");

class Shelf {
  private readonly byStem: Map<string | undefined, DecisionRecord[]>;
  private readonly byNumber: Map<string | undefined, DecisionRecord[]>;

  constructor(records: readonly DecisionRecord[]) {
    this.byStem = Map.groupBy(records, ({ stem }) => stem);
    this.byNumber = Map.groupBy(records, ({ number }) => number);
  }

  /**
   * The records that some words name, as seen from a file. A number that two of them share names
   * neither.
   */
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
function readIndex({ file, text }: Source, shelf: Shelf): void {
  for (const row of text.split("\n").filter((line) => line.startsWith("|") && line.length < 2000)) {
    const [first = "", ...cells] = cellsOf(row);
    const [record] = shelf.namedIn(first, file);
    const said = cells.filter((cell) =>
      /^[^\p{L}]*(?:super[sc]eded|(?:deprecated|replaced)(?: by|[^\p{L}]*$))/iu.test(cell),
    );
    if (!record || said.length === 0 || record.standing.partly) continue;
    const { status } = standingOf(said, "");
    if (status !== "retired") continue;
    record.standing.status = status;
    record.standing.replacedBy.push(...said);
  }
}

/**
 * A record that is not in force says so on its first line, since its words are those of a decision.
 */
function move(part: Part, section: Section, status: Status): void {
  const { text } = part.content;
  part.section = section;
  if (!text.split("\n", 1)[0]?.toLowerCase().includes(status))
    part.content.text = text.replace(/$/m, ` (${status})`);
}

/** Gives each record's part its section and its successor. Returns what the reader should check. */
export function settle(records: readonly DecisionRecord[], indexes: readonly Source[]): string[] {
  const shelf = new Shelf(records);
  for (const index of indexes) readIndex(index, shelf);
  const successors = new Map<DecisionRecord, DecisionRecord>();
  for (const record of records) {
    const { standing, part } = record;
    // What is only proposed, or was turned down, has replaced nothing.
    if (standing.status === "proposed" || standing.status === "rejected") continue;
    for (const older of standing.replaces.flatMap((words) => shelf.namedIn(words, part.file))) {
      if (older !== record && !older.standing.partly) successors.set(older, record);
    }
  }
  return records.flatMap((record) => {
    const { standing, part } = record;
    const named = standing.replacedBy.flatMap((words) => shelf.namedIn(words, part.file));
    const successor = named.find((other) => other !== record) ?? successors.get(record);
    if (successor || standing.status === "retired") part.retired = { successor: successor?.part };
    else if (standing.status === "proposed") move(part, "open_questions", standing.status);
    else if (standing.status === "rejected") move(part, "dead_ends", standing.status);
    if (successor || standing.replacedBy.length === 0) return [];
    const words = oneLine(standing.replacedBy.join(", "), 80);
    return [
      `${part.file}:${part.line} is superseded, but "${words}" names no single record of this import.`,
    ];
  });
}
