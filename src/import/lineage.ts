/**
 * Settles which records are in force. A replacement is often noted on one side only, or only in the
 * folder's index.
 */
import { dirname } from "node:path";
import type { Section } from "../document/sections.ts";
import { oneLine } from "../text/text.ts";
import { adrStatusOf } from "./adr-status.ts";
import { cellsOf } from "./blocks.ts";
import type { Source, SourcePart } from "./part.ts";
import { type DecisionRecord, idIn, plainNumber, RECORD_ID, stemOf } from "./records.ts";

const LINK = /\[([^\]]*)\]\(([^)#\s]*)[^)]*\)/.source;
const FILE_NAME = /\b(\d{3,5}-[a-z][\w-]*)/.source;
const BARE_NUMBER = /(?:#|(?<=^[["' ]{0,3}|, ["']?|and ))(\d{1,5})(?![\d-]|\.\d| [a-z]{4})/.source;
const MENTION = new RegExp(`${LINK}|${FILE_NAME}|(?<![a-z])${RECORD_ID}|${BARE_NUMBER}`, "gi");
const NOT_IN_FORCE = new RegExp(
  "^\\P{L}*(?:(?:partly |partially )?super[sc]eded|amended by|" +
    "(?:deprecated|replaced)(?: by|\\P{L}*$))",
  "iu",
);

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
    const said = cells.filter((cell) => NOT_IN_FORCE.test(cell));
    if (!record || said.length === 0) continue;
    const { state, amendedBy } = adrStatusOf(said, "");
    record.adrStatus.amendedBy.push(...amendedBy);
    if (state !== "retired") continue;
    record.adrStatus.state = state;
    record.adrStatus.replacedBy.push(...said);
  }
}

/** Adds to the first line, which would otherwise read like a decision wholly in force. */
function remark(part: SourcePart, words: string): void {
  part.content.text = part.content.text.replace(/$/m, () => ` (${words})`);
}

const titleOf = ({ part }: DecisionRecord): string => part.content.text.split("\n", 1)[0] ?? "";
const placeOf = ({ part }: DecisionRecord): string => `${part.file}:${part.line}`;

function move(record: DecisionRecord, section: Section, state: string): void {
  record.part.section = section;
  if (!titleOf(record).toLowerCase().includes(state)) remark(record.part, state);
}

/** The records that replace one, wholly and in part, by its own word or by theirs. */
interface Successors {
  whole: Set<DecisionRecord>;
  partial: Set<DecisionRecord>;
}

function successorsOf(
  records: readonly DecisionRecord[],
  lookup: RecordLookup,
): Map<DecisionRecord, Successors> {
  const named = (record: DecisionRecord, words: readonly string[]): DecisionRecord[] =>
    words.flatMap((one) => lookup.namedIn(one, record.part.file)).filter((one) => one !== record);
  const found = new Map(
    records.map((record): [DecisionRecord, Successors] => {
      const { replacedBy, amendedBy } = record.adrStatus;
      const [whole, partial] = [named(record, replacedBy), named(record, amendedBy)];
      return [record, { whole: new Set(whole), partial: new Set(partial) }];
    }),
  );
  for (const record of records) {
    const { state, unknown, replaces, amends } = record.adrStatus;
    if (state || unknown) record.part.hasStatus = true;
    // What is not known to be accepted has replaced nothing.
    if (state === "proposed" || state === "rejected" || unknown) continue;
    for (const older of named(record, replaces)) found.get(older)?.whole.add(record);
    for (const older of named(record, amends)) found.get(older)?.partial.add(record);
  }
  for (const [record, { whole, partial }] of found) {
    // "Partly superseded", with no name, is about whichever record claims to replace it.
    const { amendedBy, state } = record.adrStatus;
    const isUnnamed = amendedBy.length > 0 && named(record, amendedBy).length === 0;
    if (isUnnamed && state !== "retired") for (const one of whole) partial.add(one);
    // Where two statements about a pair differ, the one that retires nothing counts.
    for (const one of partial) whole.delete(one);
  }
  return found;
}

function retire(record: DecisionRecord, successor: DecisionRecord | undefined): string[] {
  const { replacedBy } = record.adrStatus;
  record.part.retired = { successor: successor?.part };
  if (successor || replacedBy.length === 0) return [];
  const words = oneLine(replacedBy.join(", "), 80);
  return [
    `${placeOf(record)} is superseded, but "${words}" names no single record of this import.`,
  ];
}

function settle(
  record: DecisionRecord,
  { whole, partial }: Successors,
  names: ReadonlyMap<DecisionRecord, string>,
): string[] {
  const { state, unknown, replacedBy, amendedBy } = record.adrStatus;
  const [[successor], amenders] = [whole, [...partial]];
  const isOnlyAmended = amenders.length > 0 && (replacedBy.length > 0 || amendedBy.length > 0);
  if (successor || (state === "retired" && !isOnlyAmended)) return retire(record, successor);
  if (state === "proposed" || state === "rejected") {
    move(record, state === "proposed" ? "open_questions" : "dead_ends", state);
    return [];
  }
  if (unknown) {
    const word = oneLine(unknown, 60);
    move(record, "open_questions", `status: ${word}`);
    return [
      `${placeOf(record)} has the unknown status "${word}", so it is an open question. ` +
        "Change it to Accepted, Proposed, Rejected or Superseded, and import again.",
    ];
  }
  if (amenders.length + amendedBy.length === 0) return [];
  const by = amenders
    .map((one) => (names.get(one) === names.get(record) && one.stem) || names.get(one))
    .join("; ");
  remark(record.part, by ? `amended by ${by}` : "amended in part");
  const other = amenders.map(placeOf).join(", ") || "a record that this import cannot find";
  return [
    `${placeOf(record)} is replaced only in part by ${other}, so it stays live. ` +
      "Use `handoff-steward update` to take out what no longer holds.",
  ];
}

/** Gives each record's part its section and its successor. Returns what the reader should check. */
export function resolveSuccessors(
  records: readonly DecisionRecord[],
  indexes: readonly Source[],
): string[] {
  const lookup = new RecordLookup(records);
  for (const index of indexes) readIndex(index, lookup);
  const names = new Map(
    records.map((record) => [record, oneLine(titleOf(record).replace(/ ?\(.*|\)/g, ""), 80)]),
  );
  return [...successorsOf(records, lookup)].flatMap(([record, successors]) =>
    settle(record, successors, names),
  );
}
