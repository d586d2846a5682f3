/** JSON as users give it. */
import { badInput, messageOf } from "../system/errors.ts";
import { oneLine } from "./text.ts";

export interface BatchItem {
  value: unknown;
  /** Where it stands in a file of several, for an error message. */
  place?: string;
}

/** Reads a file of proposals: one object, an array, or JSON Lines. */
export function parseBatch(text: string, source: string): BatchItem[] {
  const lines = text
    .split(/\r\n?|\n/)
    .map((line, index) => ({ line, place: `${source}, line ${index + 1}` }));
  const filled = lines.filter(({ line }) => line.trim() !== "");
  const isLines = filled.length > 1 && /^\s*\{.*\}\s*$/.test(filled[0]?.line ?? "");
  const items = isLines
    ? filled.map(({ line, place }) => ({ value: parseJson(line, place), place }))
    : whole(text, source);
  if (items.length === 0) throw badInput("bad_json", `${source} holds no proposal.`, HINT);
  return items;
}

const HINT = "Give one JSON object, an array of them, or one a line. Nothing was written.";

function whole(text: string, source: string): BatchItem[] {
  if (text.trim() === "") return [];
  const value = parseJson(text, source);
  return Array.isArray(value)
    ? value.map((item, index) => ({ value: item, place: `${source}, item ${index + 1}` }))
    : [{ value }];
}

function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badInput(
      "bad_json",
      `${place} is not valid JSON: ${oneLine(messageOf(error), 160)}.`,
      HINT,
    );
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}
