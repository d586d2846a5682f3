/** From what the sender says to the record: the commands are run, then the files are hashed. */

import { join, relative } from "node:path";
import { runtime } from "#runtime";
import { ABSENT, isHash } from "../evidence/digest.ts";
import { refuseMasked } from "../evidence/masking.ts";
import { Prover, refuseMaskedEvidence } from "../evidence/prover.ts";
import { formerRoots, pathNow } from "../store/moves.ts";
import { badInput } from "../system/errors.ts";
import { isFile } from "../system/files.ts";
import { isWithin } from "../system/paths.ts";
import { ancestors } from "../system/worktree.ts";
import { Board } from "../team/tasks/board.ts";
import { count, oneLine } from "../text/text.ts";
import { governanceOf } from "./governance.ts";
import { openHolds } from "./holds.ts";
import { termsOf } from "./mode.ts";
import { contentOf, NOTHING_STORED, readStored } from "./package-content.ts";
import { readWork } from "./package-tasks.ts";
import type { Handoff, Snapshot } from "./record.ts";
import type { HandoffRequest } from "./request.ts";
import { makePatch } from "./workspace/patch.ts";
import { assign, takeSnapshot } from "./workspace/snapshot.ts";
import type { HandoffCaller, Workspace } from "./workspace/workspace.ts";

export interface Composed {
  draft: Omit<Handoff, "id" | "path">;
  patch: Buffer | undefined;
}

export async function compose(
  caller: HandoffCaller,
  workspace: Workspace,
  request: HandoffRequest,
): Promise<Composed> {
  const { store, warnings } = caller;
  refuseIncomplete(request, workspace);
  const terms = termsOf(request, warnings);
  const named = assign(request, workspace, warnings);
  const governance = await governanceOf(request, workspace, warnings);

  const prover = new Prover(caller, workspace.scope, workspace.base, request.check_timeout);
  const check = request.check ? await prover.attempt("command", request.check) : undefined;
  const sender = request.from ?? caller.author;
  const stored = store?.read((sql) =>
    readStored(sql, readWork(new Board(sql, store.env.now()), sender, terms.handoff_scope)),
  );
  const content = await contentOf(request, stored ?? NOTHING_STORED, prover);

  const heldBy = filesHeldByOthers(caller, sender);
  const namesNone =
    !request.writable?.length &&
    (request.from || (request.with_patch && !request.read_only?.length));
  const takeDirty = request.writable_dirty ? "all" : namesNone ? "unheld" : "none";
  const { snapshot, dirty } = takeSnapshot(caller, workspace, named, { takeDirty, heldBy });
  if (terms.receiver_task === "diagnose-or-review-only" && snapshot.writable.length > 0) {
    snapshot.read_only.push(...snapshot.writable.splice(0));
    warnings.push(
      "A diagnosis grants no writing, so the files handed over are listed as read-only.",
    );
  }
  if (takeDirty !== "none" && !workspace.git)
    warnings.push("Without git, changed files cannot be found. Name them with --writable.");
  for (const [id, files] of Map.groupBy(snapshot.writable, ({ path }) =>
    heldBy.get(join(workspace.worktree, path)),
  )) {
    if (id)
      warnings.push(
        `${id} is still open, and already holds ${count(files.length, "file")} of these.`,
      );
  }
  const files = request.with_patch ? carriedFiles(snapshot, dirty) : [];
  if (request.with_patch && files.length === 0)
    warnings.push("No file handed over has uncommitted changes to carry.");
  const patch =
    workspace.git && files.length > 0
      ? makePatch(workspace.git, workspace.submodules, files, caller.ownKeys)
      : undefined;

  const draft: Composed["draft"] = {
    handoff_id: crypto.randomUUID(),
    layout: request.format ?? "package",
    lang: request.lang ?? "en",
    created_at: caller.env.now().toISOString(),
    sender,
    reconstructed_by: request.from && caller.author,
    ...terms,
    context: { operator: request.operator ?? sender, lane: request.lane, model: request.model },
    ...content,
    check,
    instructions: instructionsIn(workspace),
    snapshot,
    governance,
    patch: patch && { sha256: runtime.sha256(patch), files },
  };
  return { draft, patch };
}

function refuseIncomplete(request: HandoffRequest, workspace: Workspace): void {
  if (!request.from && !request.next) {
    throw badInput(
      "bad_input",
      "A handoff needs exactly one next action.",
      'Add --next "Run the encoder tests"',
    );
  }
  if (!request.from && !request.check) {
    throw badInput(
      "bad_input",
      "A handoff needs a check command.",
      'Add one that can fail: --check "npm test"',
    );
  }
  if (request.check) refuseMasked(request.check);
  refuseMaskedEvidence((request.completed ?? []).flatMap(({ evidence = [] }) => evidence));
  if (request.with_patch && !workspace.git) {
    throw badInput(
      "bad_input",
      `A patch needs git, and ${oneLine(workspace.worktree)} has none.`,
      "Drop --with-patch.",
    );
  }
}

/** Files that an open handoff has passed to somebody else, or has told this sender to avoid. */
function filesHeldByOthers({ store }: HandoffCaller, sender: string): Map<string, string> {
  const held = new Map<string, string>();
  if (!store) return held;
  for (const hold of store.read(openHolds)) {
    const { id, receiver, for_sender, for_receiver } = hold;
    const places = formerRoots(hold, store.root);
    for (const [logged, rule] of Object.entries(receiver === sender ? for_receiver : for_sender)) {
      const moved = places.map((former) => pathNow(logged, former, store.root));
      const path = moved.find((now) => now !== logged) ?? logged;
      if (rule === "transferred" || rule === "avoid") held.set(path, id);
      else if (receiver === sender && rule === "free") held.delete(path);
    }
  }
  return held;
}

/** Avoided files are other people's work, and stay where they are. */
function carriedFiles({ writable, read_only }: Snapshot, dirty: readonly string[]): string[] {
  const changed = new Set(dirty);
  return [...writable, ...read_only]
    .filter(({ path, sha256 }) => changed.has(path) && (isHash(sha256) || sha256 === ABSENT))
    .map(({ path }) => path);
}

function instructionsIn({ worktree, base }: Workspace): string[] {
  return ancestors(base)
    .filter((folder) => isWithin(worktree, folder))
    .reverse()
    .flatMap((folder) => ["AGENTS.md", "CLAUDE.md"].map((name) => join(folder, name)))
    .filter(isFile)
    .map((path) => relative(worktree, path));
}
