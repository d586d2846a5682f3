import { readSources } from "../../src/import/read.ts";

export function read(files: Record<string, string>) {
  return readSources(Object.entries(files).map(([file, text]) => ({ file, text })));
}

/** The texts of a file's parts, by section. */
export function placed(text: string, file = "HANDOFF.md") {
  const sections: Record<string, string[]> = {};
  for (const { section, content, retired } of read({ [file]: text }).parts) {
    const name = retired ? "history" : section;
    sections[name] = [...(sections[name] ?? []), content.text];
  }
  return sections;
}
