/** From files to parts: each file is read by its shape. Pure, and nothing in a file is ever run. */
import { readJson } from "./json.ts";
import { resolveSuccessors } from "./lineage.ts";
import { asMarkdown } from "./markup.ts";
import { outlineOf } from "./outline.ts";
import { isOwnMarkdown, readOwnMarkdown } from "./own-markdown.ts";
import { fit, type ParsedSources, type Source, type SourcePart } from "./part.ts";
import { Placement } from "./place.ts";
import { markSessions } from "./recency.ts";
import { type DecisionRecord, isRecordFile, recordOfFile } from "./records.ts";
import { scaffoldingNote, scaffoldingOf } from "./scaffolding.ts";

function isJson({ file, text }: Source): boolean {
  return /\.jsonl?$/i.test(file) || /^\s*(?:\{\s*"|\[\s*\{)/.test(text);
}

export function readSources(
  sources: readonly Source[],
  progress: (message: string) => void = () => {},
): ParsedSources {
  const records: DecisionRecord[][] = [];
  const indexes: Source[] = [];
  const parts = sources.flatMap((source): SourcePart[] => {
    const { file, text } = source;
    progress(`Reading ${file}`);
    if (isJson(source)) return readJson(source);
    if (isOwnMarkdown(text)) return readOwnMarkdown(source);
    const markdown = { file, text: asMarkdown(source) };
    const scaffolding = scaffoldingOf(markdown, sources.length === 1);
    if (scaffolding === "index") indexes.push(markdown);
    if (scaffolding) return [scaffoldingNote(source, scaffolding)];
    const outline = outlineOf(markdown.text);
    if (isRecordFile(file, outline)) {
      const record = recordOfFile(file, outline);
      records.push([record]);
      return [record.part];
    }
    const placement = new Placement(file, outline);
    records.push(placement.records);
    placement.parts.sort((one, other) => (one.line ?? 0) - (other.line ?? 0));
    markSessions(outline.root, placement.parts);
    return placement.parts;
  });
  const warnings = resolveSuccessors(records.flat(), indexes);
  return { parts: parts.filter(({ content }) => content.text.trim()).flatMap(fit), warnings };
}
