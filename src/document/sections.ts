/** The document's list sections, in reading order, each with the letter of its ids. */
export const LIST_SECTIONS = {
  decisions: { letter: "D", title: "Decisions" },
  dead_ends: { letter: "X", title: "Dead ends" },
  open_questions: { letter: "Q", title: "Open questions" },
  next_actions: { letter: "N", title: "Next actions" },
  blockers: { letter: "B", title: "Blockers" },
  completed: { letter: "C", title: "Completed" },
  evidence_log: { letter: "F", title: "Evidence log" },
  notes: { letter: "R", title: "Notes" },
} as const;

/** A text section is held as one entry whose id is the section's name. */
export const TEXT_SECTIONS = {
  goal: { title: "Goal" },
  current_state: { title: "Current state" },
} as const;

export type ListSection = keyof typeof LIST_SECTIONS;
export type TextSection = keyof typeof TEXT_SECTIONS;
export type Section = ListSection | TextSection;

export const LISTS = Object.keys(LIST_SECTIONS) as ListSection[];
export const TEXTS = Object.keys(TEXT_SECTIONS) as TextSection[];
export const SECTIONS: Section[] = [...TEXTS, ...LISTS];

/** The sections that state what is true or settled, and so can be contradicted. */
export const COMPARED_SECTIONS: ListSection[] = ["decisions", "dead_ends", "evidence_log"];

export function isTextSection(name: string): name is TextSection {
  return Object.hasOwn(TEXT_SECTIONS, name);
}

export function titleOf(section: Section): string {
  return isTextSection(section) ? TEXT_SECTIONS[section].title : LIST_SECTIONS[section].title;
}

/** The section that an id belongs to, if it is an entry's id at all. */
export function sectionOf(id: string): Section | undefined {
  return isTextSection(id)
    ? id
    : LISTS.find((section) => id.startsWith(`${LIST_SECTIONS[section].letter}-`));
}

export function isCompared(section: Section | undefined): boolean {
  return COMPARED_SECTIONS.some((compared) => compared === section);
}
