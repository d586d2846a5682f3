/** The receiver's first message, built from the package's parts so that the two agree. */

import { blockQuote, escapeInline } from "../../document/markdown.ts";
import { shellLine } from "../../system/program.ts";
import { oneLine, truncate } from "../../text/text.ts";
import type { Avoided, FileState, Handoff, PackageItem, PackageTask } from "../record.ts";
import type { Words } from "./english.ts";
import { Parts, paragraphs } from "./parts.ts";
import { code } from "./quoting.ts";
import { taskItem } from "./tasks.ts";

/** A prompt is pasted, so long lists are cut, and say so. */
const MOST_FILES = 40;
const MOST_ITEMS = 8;

/** Says whose words the next action is. In a reconstructed package they may not be the sender's. */
function leadToNext(
  { next_action, sender, reconstructed_by, tasks }: Handoff,
  words: Words,
): string {
  const task = tasks?.find(({ id }) => id === next_action?.id);
  if (task) return words.promptTask(code(task.id));
  const author = next_action?.author_ref ?? reconstructed_by ?? sender;
  return author === sender ? words.promptNext : words.promptGiven(code(author));
}

/** `isShared`: the receiver may have the log, but not the file. */
export function renderPrompt(handoff: Handoff, isShared = false): string {
  const parts = new Parts(handoff);
  const { words } = parts;
  const { id, path, sender, goal, snapshot, merge_back, store } = handoff;
  const titled = (title: string, body: string | undefined): string | undefined =>
    body && `${title}\n${body}`;
  const cut = (lines: string[], total: number): string =>
    [...lines, ...(total > lines.length ? [`- … ${words.more(total - lines.length)}`] : [])].join(
      "\n",
    );
  const files = (all: readonly (FileState | Avoided)[]): string =>
    cut(
      all.slice(0, MOST_FILES).map((file) => parts.file(file)),
      all.length,
    );
  const items = (all: readonly PackageItem[]): string =>
    cut(
      all.slice(-MOST_ITEMS).map(({ text }) => `- "${escapeInline(oneLine(text, 200))}"`),
      all.length,
    );
  const own = (handoff.tasks ?? []).filter((one) => one.own);
  const task = ({ description = "", text = "", ...rest }: PackageTask): string =>
    taskItem(
      { ...rest, description: truncate(description, 600), text: truncate(text, 200) },
      words,
    );
  const command = (verb: string, flags = ""): string =>
    code(`handoff-steward handoff ${verb} ${shellLine([path])}${flags}`);
  const steps = [parts.reading(words.thePackage(code(path))), words.accept(command("accept"))];
  return paragraphs(
    `${words.promptTitle(id, code(sender))} ${parts.terms()}`,
    parts.reconstruction(),
    [
      ...steps,
      ...(store ? [words.finish(command("close", handoff.check ? " --run-check" : ""))] : []),
    ]
      .map((step, at) => `${at + 1}. ${step}`)
      .join("\n"),
    isShared
      ? words.inAnotherClone(code(id), code(`handoff-steward handoff show ${id}`))
      : undefined,
    [...parts.mode(), parts.position()].join("\n"),
    words.quoted,
    titled(`${words.label.goal}:`, goal && blockQuote(truncate(goal.text, 600))),
    titled(`${words.ownTasks}:`, cut(own.slice(0, MOST_ITEMS).map(task), own.length)),
    titled(`${words.journal}:`, items(handoff.journal ?? [])),
    titled(`${words.writable} (SHA-256):`, files(snapshot.writable)),
    parts.patch(),
    titled(`${words.readOnly}: ${words.readOnlyRule}`, files(snapshot.read_only)),
    titled(`${words.avoid}: ${words.avoidRule}`, files(snapshot.avoid)),
    titled(`${words.decisions}: ${words.decisionsRule}`, items(handoff.decisions)),
    titled(`${words.deadEnds}: ${words.deadEndsRule}`, items(handoff.dead_ends)),
    titled(`${words.blockers}:`, items(handoff.blockers)),
    titled(`${words.governance}:`, parts.governance("delivered")),
    titled(`${words.mergeBack}:`, parts.quotation(merge_back)),
    titled(`${words.check}:`, handoff.check && parts.check()),
    handoff.next_action
      ? titled(leadToNext(handoff, words), parts.nextAction())
      : `${words.nextAction}: ${words.noNext}`,
  );
}
