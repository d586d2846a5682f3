/** A file's rules stood together before the import, so the gate does not set them against it. */
import { plain } from "../document/entry.ts";
import type { Gate } from "../gate/gate.ts";
import type { SourcePart } from "./part.ts";

/** Only this edition of the file counts: a rule that was turned around since the last is held. */
export function withOwnRules(gate: Gate, parts: readonly SourcePart[]): Gate {
  const byText = Map.groupBy(parts, ({ content }) => plain(content.text));
  const partsOf = (text: string): SourcePart[] => byText.get(plain(text)) ?? [];
  const standTogether = (one: string, other: string): boolean =>
    partsOf(one).some((ours) =>
      partsOf(other).some(({ file, isRule }) => file === ours.file && (isRule || ours.isRule)),
    );
  return { ...gate, standTogether };
}
