/** The blocks that both a package and a ledger are made of, as Markdown without a heading. */

import { blockQuote } from "../../document/markdown.ts";
import type { Proof } from "../../evidence/proof.ts";
import {
  type Avoided,
  type Claim,
  type FileState,
  type Handoff,
  mayWrite,
  type PackageItem,
} from "../record.ts";
import { CHINESE } from "./chinese.ts";
import { ENGLISH, type Words } from "./english.ts";
import { code, exact, fenced, prose } from "./quoting.ts";
import { taskItem } from "./tasks.ts";

const DETAILS = [
  "description",
  "key",
  "value",
  "scope",
  "basis",
  "reopen_when",
  "environment",
  "alternative",
] as const;
type Detail = (typeof DETAILS)[number];

export function paragraphs(...blocks: (string | false | undefined)[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

export class Parts {
  readonly words: Words;

  constructor(private readonly handoff: Handoff) {
    this.words = wordsOf(handoff);
  }

  /** The receiver's role, and whether it may write. */
  terms(): string {
    const { handoff, words } = this;
    const barred = handoff.write_authorized === "yes" ? words.unbound : words.unauthorized;
    const permission = mayWrite(handoff) ? words.mayWrite : barred;
    return [words.scope[handoff.handoff_scope], words.task[handoff.receiver_task], permission].join(
      " ",
    );
  }

  reconstruction(): string | undefined {
    const { reconstructed_by } = this.handoff;
    return reconstructed_by && this.words.reconstructed(code(reconstructed_by));
  }

  reading(what: string): string {
    const { instructions } = this.handoff;
    const present = instructions.length > 0 ? ` (${instructions.map(code).join(", ")})` : "";
    return this.words.read(what, this.words.rulesFiles + present);
  }

  mode(): string[] {
    const { mode, handoff_scope, receiver_task, write_authorized } = this.handoff;
    return [
      ...(mode ? [`- ${this.words.label.mode}: ${mode}`] : []),
      ...Object.entries({ handoff_scope, receiver_task, write_authorized }).map(
        ([name, value]) => `- ${name}: ${value}`,
      ),
    ];
  }

  context(status: string): string {
    const { sender, context, goal, created_at, store } = this.handoff;
    const { label, notStated } = this.words;
    return [
      `- ${label.goal}: ${goal ? prose(goal.text) : notStated}`,
      `- ${label.sender}: ${code(sender)}`,
      ...(["operator", "lane", "model"] as const).map(
        (name) => `- ${label[name]}: ${context[name] ? code(context[name]) : notStated}`,
      ),
      `- ${label.created}: ${prose(created_at)}`,
      ...(store ? [`- ${label.store}: ${code(store.goal_id)} v${store.version}`] : []),
      ...this.mode(),
      `- handoff_package_status: ${status}`,
    ].join("\n");
  }

  quotation(said: { text: string } | undefined): string | undefined {
    return said && blockQuote(said.text);
  }

  /** `expected` names the details whose absence is worth saying. */
  items(items: readonly PackageItem[], section = "", expected: readonly Detail[] = []): string {
    const lines = items.map((item, index) => this.item(item, index, prose(item.text), expected));
    return this.list(lines, section);
  }

  completed(): string {
    const claim = (item: Claim, index: number): string => {
      const verdict = item.verified ? this.words.verified : `**${this.words.unverified}**`;
      const proofs = item.proofs.map((proof) => `  - ${this.proof(proof, "    ")}`);
      return [this.item(item, index, `(${verdict}) ${prose(item.text)}`), ...proofs].join("\n");
    };
    return this.list([...this.tasks(true), ...this.handoff.completed.map(claim)], "completed");
  }

  unfinished(): string {
    const { unfinished, omitted } = this.handoff;
    const lines = unfinished.map((item, index) =>
      this.item(item, index, prose(item.text), ["description"]),
    );
    return paragraphs(
      this.list([...this.tasks(false), ...lines], "next_actions"),
      !!omitted.tasks && this.words.moreTasks(omitted.tasks, code("handoff-steward task list")),
    );
  }

  private tasks(done: boolean): string[] {
    return (this.handoff.tasks ?? [])
      .filter(({ status }) => (status === "done") === done)
      .map((task) => taskItem(task, this.words));
  }

  blockers(): string {
    const { blockers, check, route } = this.handoff;
    const { checkFailed, routeFailed } = this.words;
    const lines = blockers.map((item, index) => this.item(item, index, exact(item.text)));
    if (check?.status === "failed") lines.push(`- ${checkFailed}: ${this.proof(check, "  ")}`);
    if (route?.failed)
      lines.push(
        `- ${routeFailed[route.failed]}: ${code(route.path)}\n${fenced(route.result ?? "")}`,
      );
    return this.list(lines, "blockers");
  }

  position(): string {
    const { worktree, git, branch, head } = this.handoff.snapshot;
    const { label, noGit, detached, noCommits } = this.words;
    return [
      `- ${label.worktree}: ${code(worktree)}`,
      `- ${label.branch}: ${branch ? code(branch) : git ? detached : noGit}`,
      `- HEAD: ${head ? code(head) : git ? noCommits : noGit}`,
    ].join("\n");
  }

  file(file: FileState | Avoided): string {
    if (!("ownership" in file)) return `- ${code(file.path)}: ${prose(file.sha256)}`;
    return (
      `- ${code(file.path)}: ` +
      `${this.words.ownership[file.ownership]}${file.owner ? ` (${code(file.owner)})` : ""}`
    );
  }

  files(files: readonly (FileState | Avoided)[]): string {
    return this.list(files.map((file) => this.file(file)));
  }

  patch(): string | undefined {
    return this.handoff.patch && this.words.patch(this.handoff.patch.files.length);
  }

  nextAction(): string {
    const { next_action } = this.handoff;
    if (!next_action) return this.words.noNext;
    const quoted = blockQuote(next_action.text);
    return quoted === `> ${next_action.text}` ? quoted : fenced(next_action.text);
  }

  check(): string {
    const { check, snapshot } = this.handoff;
    if (!check) return this.words.none;
    const where =
      snapshot.folder === "." ? "" : `\n  - ${this.words.label.folder}: ${code(snapshot.folder)}`;
    return `- ${this.proof({ ...check, result: undefined }, "")}${where}`;
  }

  governance(status: string): string | undefined {
    if (!this.handoff.governance) return undefined;
    const { contract, governance_binding_status: binding, review } = this.handoff.governance;
    const { label, pending, unresolved, contractRule } = this.words;
    const pairs = (indent: string, values: Record<string, string | null>): string[] =>
      Object.entries(values).map(
        ([name, value]) => `${indent}- ${prose(name)}: ${value ? prose(value) : unresolved}`,
      );
    const lines = [
      `- ${label.contract}: ${contract ? code(contract.path) : unresolved}`,
      ...(contract ? pairs("  ", { "SHA-256": contract.sha256, ...contract.labels }) : []),
      `- handoff_package_status: ${status}`,
      `- governance_binding_status: ${binding === "pending" ? pending : binding}`,
      ...pairs("", review),
    ];
    return paragraphs(contract && contractRule, lines.join("\n"));
  }

  private proof({ value, status, exit_code, sha256, result, kind }: Proof, indent: string): string {
    const facts = [
      this.words[status],
      exit_code !== undefined && `exit ${exit_code}`,
      sha256 && prose(sha256),
      kind !== "command" && result && prose(result, indent),
    ];
    const output =
      kind === "command" && status === "failed" && result ? `\n${fenced(result, indent)}` : "";
    return `${code(value)}: ${facts.filter(Boolean).join(", ")}${output}`;
  }

  /** Something of ours opens each line: the entry's id and author, or its number in the list. */
  private item(
    item: PackageItem,
    index: number,
    text: string,
    expected: readonly Detail[] = [],
  ): string {
    const { label, notStated } = this.words;
    const opening = item.id
      ? `**${prose(item.id)}** ${item.author_ref ? `${code(item.author_ref)}: ` : ""}`
      : `(${index + 1}) `;
    const details = DETAILS.filter((name) => item[name] || expected.includes(name));
    return [
      `- ${opening}${text}`.replace(/ \n/, "\n"),
      ...details.map(
        (name) => `  - ${label[name]}: ${item[name] ? prose(item[name], "    ") : notStated}`,
      ),
      ...(item.evidence ?? []).map((evidence) => `  - ${label.evidence}: ${code(evidence)}`),
      ...(item.ruled_by ? [`  - ${label.ruled_by}: ${code(item.ruled_by)}`] : []),
    ].join("\n");
  }

  private list(lines: readonly string[], section = ""): string {
    const omitted = this.handoff.omitted[section];
    const rest = omitted
      ? this.words.omitted(omitted, code(`handoff-steward show ${section}`))
      : undefined;
    return paragraphs(lines.join("\n") || this.words.none, rest);
  }
}

export function wordsOf({ lang }: Pick<Handoff, "lang">): Words {
  return lang === "zh" ? CHINESE : ENGLISH;
}
