import * as z from "zod/mini";
import { currentVersion } from "../document/queries.ts";
import { gateFor } from "../gate/open.ts";
import { commandFor } from "../operations/command-for.ts";
import type { Context } from "../operations/context.ts";
import { encodingField, readInput, sourceName } from "../operations/input-file.ts";
import { defineOperation } from "../operations/operation.ts";
import { GOAL_ID, identityOf } from "../store/identity.ts";
import { headOf } from "../store/log.ts";
import type { Store } from "../store/store.ts";
import { badInput, EXIT, StewardError } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { LIMITS } from "../text/text.ts";
import type { Source, SourcePart } from "./part.ts";
import type { ImportResult } from "./result.ts";
import type { ImportedPart } from "./run.ts";
import { importText } from "./text.ts";

export const importPath = defineOperation({
  name: "import",
  summary: "Take in a HANDOFF.md, a decision log, a folder of ADRs or a canonical.json",
  details:
    "Each part goes through the gate. What fits no section becomes a note, and nothing in the " +
    "file is run.\n" +
    "Importing again adds only what is new, and `undo-import` takes an import back.",
  examples: [
    "import HANDOFF.md --dry-run",
    "import docs/adr",
    "import notes.md --encoding shift_jis",
  ],
  input: z.object({
    path: field.path("A file, a folder, or - for standard input"),
    dry_run: field.flag("Show where each part would go, and write nothing"),
    encoding: encodingField,
  }),
  positionals: ["path"],
  access: "write",
  doors: ["cli", "library"],
  async run({ path, dry_run = false, encoding }, context): Promise<ImportResult> {
    const [{ findFiles, checkSensitive }, { readSources }, { Import, OUTCOMES, preview }] =
      await Promise.all([import("./sources.ts"), import("./read.ts"), import("./run.ts")]);
    const progress = (message: string): void => context.progress(message);
    const store = dry_run ? storeIfAny(context) : context.store();
    const { files, ignored } = findFiles(context.env.cwd, path);
    const sources: Source[] = [];
    for (const file of files) {
      const text = await readInput(context.env, file, LIMITS.importBytes, encoding);
      sources.push({ file: sourceName(file), text: text.replace(/\r\n?/g, "\n") });
    }
    const personal = checkSensitive(sources, store?.ownKeys() ?? []);
    const [{ readTrackers }, { applyTasks }] = await Promise.all([
      import("./trackers/read.ts"),
      import("./trackers/apply.ts"),
    ]);
    const trackers = readTrackers(sources, context.env.cwd);
    const parsed = readSources(trackers.others, progress);
    parsed.parts = parsed.parts.concat(trackers.parts);
    if (sources.every(({ text }) => !text.trim())) {
      throw badInput("bad_input", `${sourceName(path)} is empty.`, "Nothing was imported.");
    }
    const { sortParts } = await import("./sort.ts");
    const sorted =
      store && (await sortParts(await gateFor(context), sources, parsed.parts, progress));
    const [report, marks] = await Promise.all([import("./report.ts"), import("./undo/marks.ts")]);
    const importId = store?.read((sql) => marks.importIdFor(sql, sources)) ?? "";
    const startedAt = store?.read(headOf).seq;
    const applied = await applyTasks(store, trackers.tasks, {
      author: context.author,
      cwd: context.env.cwd,
      dryRun: dry_run,
      importId,
    });
    const job =
      sorted &&
      new Import(sorted.gate, parsed.parts, {
        author: context.author,
        dryRun: dry_run,
        importId,
        progress,
      });
    const parts = job ? await job.run() : preview(parsed.parts);
    const amounts = OUTCOMES.map((name) => [
      name,
      parts.filter(({ outcome }) => outcome === name).length,
    ]);
    const { tasks } = applied;
    const hasWritten = store?.read((sql) => marks.hasWritten(sql, importId, startedAt ?? 0));
    return {
      dry_run,
      store: store?.root ?? null,
      version: store?.read(currentVersion) ?? null,
      files,
      ignored,
      counts: Object.fromEntries(amounts),
      parts,
      tasks,
      sections: report.addedBySection({ parts, tasks }),
      unplaced: report.unplacedParts(parsed.parts, parts),
      undo:
        store && hasWritten && !dry_run
          ? commandFor(context, store.root, ["undo-import", importId])
          : null,
      warnings: [
        ...report.emptyBriefWarning({ parts, tasks }),
        ...goalWarning(parsed.parts, parts),
        ...parsed.warnings,
        ...trackers.warnings,
        ...applied.warnings,
        ...inheritWarning(sources, store),
        ...personal,
        ...(sorted?.warnings ?? []),
        ...(job?.warnings ?? []),
      ],
    };
  },
  text: importText,
  exit: ({ counts }) =>
    counts.held + counts.not_sent > 0 ? EXIT.held : counts.rejected > 0 ? EXIT.refused : EXIT.done,
});

function storeIfAny(context: Context): Store | undefined {
  try {
    return context.store();
  } catch (error) {
    if (error instanceof StewardError && error.code === "no_store" && !context.root)
      return undefined;
    throw error;
  }
}

/** A file can claim any ruling, so only the other goal's own log can hand rulings on. */
function inheritWarning(sources: readonly Source[], store: Store | undefined): string[] {
  const own = store?.read(identityOf).goal_id;
  return sources.flatMap(({ text }) => {
    const named = /"meta":\s*\{\s*"goal_id":\s*"([^"]+)"|^# Handoff: (\S+)\n\nVersion \d/m.exec(
      text,
    );
    const goal = named?.[1] ?? named?.[2];
    if (!goal || goal === own || !GOAL_ID.test(goal)) return [];
    return (
      `An import keeps neither the rulings of ${goal} nor its pairs ruled compatible. ` +
      `A new goal does, with: handoff-steward init --goal TEXT --inherit ${goal}`
    );
  });
}

function goalWarning(read: readonly SourcePart[], imported: readonly ImportedPart[]): string[] {
  const noted = imported.find(
    ({ section, outcome }, index) =>
      read[index]?.section === "goal" && section === "notes" && outcome === "added",
  );
  if (!noted) return [];
  const note = noted.entry ? `the note ${noted.entry}` : "a note";
  return [
    `The store keeps its goal, and the file's goal becomes ${note}. To adopt it: ` +
      "handoff-steward update goal TEXT --base N",
  ];
}

export const operations = [importPath];
