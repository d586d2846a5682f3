/** Sends the parts through the gate, and reports what became of each. */
import type { Proposal } from "../document/proposal.ts";
import { liveEntry } from "../document/queries.ts";
import { type Section, sectionOf } from "../document/sections.ts";
import type { Reason } from "../gate/fold/proposals.ts";
import { type Gate, isInstant } from "../gate/gate.ts";
import { finish, submitAll } from "../gate/submit.ts";
import type { Verdict } from "../gate/verdict.ts";
import type { Sql } from "../store/sql.ts";
import { latestRulesFirst, settleCorrections } from "./corrections.ts";
import type { SourcePart } from "./part.ts";
import { withOwnRules } from "./same-file.ts";
import { entryOf, type Step, stepsFor } from "./steps.ts";

export const OUTCOMES = [
  "added",
  "superseded",
  "duplicate",
  "imported_before",
  "held",
  "rejected",
  "not_sent",
] as const;
export type ImportOutcome = (typeof OUTCOMES)[number];

interface PartResult {
  outcome: ImportOutcome;
  entry: string | null;
  escalation: string | null;
  /** Why the gate held or rejected it, and the entries in its way. */
  reason?: Reason;
  conflicts?: string[];
}

export interface ImportedPart extends PartResult {
  file: string;
  line: number | null;
  section: Section;
  /** Who chose the section in this import. A part that was imported before stays where it is. */
  sorted_by: "judge" | "rules";
  text: string;
}

interface Options {
  author: string;
  dryRun: boolean;
  importId: string;
  progress: (message: string) => void;
}

const result = (outcome: ImportOutcome, entry?: string | null): PartResult => ({
  outcome,
  entry: entry ?? null,
  escalation: null,
});

function report(
  steps: Map<SourcePart, Step>,
  resultOf: (step: Step) => PartResult,
): ImportedPart[] {
  return [...steps].map(([part, step]) => {
    const own = resultOf(step);
    const repeats = step.part !== part && (own.outcome === "added" || own.outcome === "superseded");
    const { file, line = null, content } = part;
    return {
      file,
      line,
      section: step.proposal.section,
      sorted_by: part.guess ? "judge" : "rules",
      text: content.text,
      ...own,
      ...(repeats && { outcome: "duplicate" }),
    };
  });
}

/** Where the parts would go in an empty store. */
export function preview(parts: readonly SourcePart[]): ImportedPart[] {
  return report(stepsFor(undefined, parts, ""), ({ part }) =>
    result(part.retired ? "superseded" : "added"),
  );
}

export class Import {
  readonly warnings = new Set<string>();
  private readonly gate: Gate;
  private readonly steps: Map<SourcePart, Step>;
  private readonly results = new Map<Step, PartResult>();
  private readonly total: number;
  private judgeIsDown = false;

  constructor(
    gate: Gate,
    parts: readonly SourcePart[],
    private readonly options: Options,
  ) {
    this.gate = withOwnRules(gate, parts);
    this.steps = gate.store.read((sql) => stepsFor(sql, parts, options.author));
    this.total = new Set(this.steps.values()).size;
  }

  async run(): Promise<ImportedPart[]> {
    const steps = [...new Set(this.steps.values())];
    await this.reuseEarlier(steps);
    const due = latestRulesFirst(steps.filter((step) => !this.results.has(step)));
    const live = new Map<string, Step>();
    for (const [step, { entry }] of this.results) if (entry && step.earlier) live.set(entry, step);
    await settleCorrections(this.gate, due, live);
    const retired = due.filter(({ part }) => part.retired);
    for (const step of retired) this.supersedeRevision(step);
    await this.send(due.filter(({ part }) => !part.retired));
    // An entry in the history names its successor, so the successor goes first.
    for (const wave of this.wavesOf(retired)) if (!this.judgeIsDown) await this.sendRetired(wave);
    return report(this.steps, (step) => this.results.get(step) ?? result("not_sent"));
  }

  /**
   * Settles the steps that need no new proposal, and finishes any that an interrupted import left
   * undecided.
   */
  private async reuseEarlier(steps: readonly Step[]): Promise<void> {
    const { author, dryRun } = this.options;
    this.gate.store.read((sql) => {
      for (const step of steps) {
        const { earlier, present } = step;
        if (present) this.results.set(step, result("duplicate", present));
        if (!earlier) continue;
        step.proposal.section = earlier.proposal.section;
        const escalation = earlier.status === "held" ? earlier.held_as : null;
        this.results.set(step, { ...result("imported_before", entryOf(sql, earlier)), escalation });
      }
    });
    for (const step of dryRun ? [] : steps) {
      if (step.earlier?.status !== "undecided") continue;
      this.note(step, await finish(this.gate, step.earlier.proposal.id, author));
    }
  }

  private successorOf({ part }: Step): Step | undefined {
    return part.retired?.successor && this.steps.get(part.retired.successor);
  }

  /**
   * Orders retired steps so that each wave's successors are in the wave before. A cycle is cut
   * where it is first met.
   */
  private wavesOf(retired: readonly Step[]): Step[][] {
    const due = new Set(retired);
    const depths = new Map<Step | undefined, number>();
    for (const step of retired) {
      const chain: Step[] = [];
      let next: Step | undefined = step;
      for (; next && due.delete(next); next = this.successorOf(next)) chain.push(next);
      const base = depths.get(next) ?? 0;
      for (const [index, link] of chain.reverse().entries()) depths.set(link, base + index + 1);
    }
    const waves = Map.groupBy(retired, (step) => depths.get(step) ?? 0);
    return [...waves].sort(([one], [other]) => one - other).map(([, wave]) => wave);
  }

  /**
   * A record that was live at the last import is replaced by its successor, so the two are not held
   * as a conflict.
   */
  private supersedeRevision(step: Step): void {
    const next = this.successorOf(step);
    if (!step.revises || !next || next.part.retired || this.results.has(next)) return;
    next.proposal.supersedes = [...(next.proposal.supersedes ?? []), step.revises.id];
  }

  private async sendRetired(steps: readonly Step[]): Promise<void> {
    for (const step of steps) {
      const next = this.successorOf(step);
      const successor = next && this.results.get(next);
      step.proposal.historical = { superseded_by: successor?.entry ?? undefined };
      const { revises, proposal } = step;
      const isLive = (sql: Sql): boolean => liveEntry(sql, revises?.id ?? "") !== undefined;
      if (
        !revises ||
        next?.proposal.supersedes?.includes(revises.id) ||
        !this.gate.store.read(isLive)
      )
        continue;
      // With no successor to replace it, the live entry is removed, which the gate may hold like
      // any removal.
      const removal: Proposal = {
        author_ref: proposal.author_ref,
        section: sectionOf(revises.id) as Section,
        operation: "remove",
        target: revises.id,
        content: {},
        summary: `${proposal.summary}: no longer in force`,
        import_id: this.options.importId,
      };
      for await (const verdict of submitAll(this.gate, [removal], this.options)) {
        if (verdict.action === "escalate" || verdict.action === "reject") this.note(step, verdict);
      }
    }
    await this.send(steps);
  }

  private async send(steps: readonly Step[]): Promise<void> {
    let index = 0;
    this.options.progress(`Importing part ${this.results.size + 1} of ${this.total}`);
    for await (const verdict of submitAll(
      this.gate,
      steps.map(({ proposal }) => ({ ...proposal, import_id: this.options.importId })),
      this.options,
    )) {
      const step = steps[index++] as Step;
      if (!this.results.has(step)) this.note(step, verdict);
      this.options.progress(
        `Importing part ${Math.min(this.results.size + 1, this.total)} of ${this.total}`,
      );
      // Going on would wait out the judge's deadline for each part, and leave an escalation for
      // each.
      if (verdict.reason !== "judge_unavailable" || isInstant(this.gate.judge)) continue;
      this.judgeIsDown = true;
      this.warnings.add(
        "The judge does not answer, so the import stopped. " +
          "When it is back, run `handoff-steward recheck`, then import again.",
      );
      return;
    }
  }

  private note(
    step: Step,
    { action, reason, entry, escalation, conflicts, warnings }: Verdict,
  ): void {
    for (const warning of warnings)
      if (/^(The write is saved|Only the built-in rules)/.test(warning)) this.warnings.add(warning);
    if (action === "escalate" || action === "reject") {
      const outcome = action === "escalate" ? "held" : "rejected";
      this.results.set(step, {
        outcome,
        entry,
        escalation,
        reason,
        conflicts: conflicts.map(({ id }) => id),
      });
    } else {
      this.results.set(
        step,
        result(
          reason === "duplicate" ? "duplicate" : step.part.retired ? "superseded" : "added",
          entry,
        ),
      );
    }
  }
}
