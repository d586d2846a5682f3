/** Taking a handoff over: verify, win it, then apply its patch if asked. */

import { runtime } from "#runtime";
import { identityOf } from "../store/identity.ts";
import { nextId } from "../store/ids.ts";
import type { Transaction } from "../store/transaction.ts";
import { badInput, refusal } from "../system/errors.ts";
import { passOn } from "../team/takeover.ts";
import { oneLine } from "../text/text.ts";
import { type Inspection, inspect, isAboutFile } from "./drift.ts";
import type { FoundHandoff } from "./find.ts";
import { findByPackage, type Logged } from "./fold.ts";
import { type Handoff, mayWrite } from "./record.ts";
import { type RerunOptions, type VerifiedHandoff, verifyHandoff } from "./verify.ts";
import { applyPatch } from "./workspace/patch.ts";
import { submoduleOf } from "./workspace/submodules.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { Workspace } from "./workspace/workspace.ts";

export interface Acceptance extends RerunOptions {
  despite_drift?: boolean;
  apply_patch?: boolean;
}

export interface Accepted
  extends VerifiedHandoff,
    Pick<Handoff, "sender" | "handoff_scope" | "receiver_task"> {
  /** False when drift stood in the way. */
  accepted: boolean;
  /** Whether nobody else can accept it too. Only the store that made it can promise that. */
  exclusive: boolean;
  sender_worktree: string;
  write_authorized: Handoff["write_authorized"];
  may_write: boolean;
  writable: string[];
  read_only: string[];
  avoid: string[];
  /** Drifted files, to be left alone. */
  paused: string[];
  patched: string[];
  /** The sender's tasks, dispatches and messages that are now the receiver's. */
  inherited: string[];
  next_action: string | null;
  merge_back: string | null;
}

type Won = Pick<Accepted, "id" | "exclusive" | "inherited">;

export async function acceptHandoff(
  caller: HandoffCaller,
  found: FoundHandoff,
  options: Acceptance,
): Promise<Accepted> {
  const { store, warnings } = caller;
  const { handoff, patch } = found;
  refuseTaken(found.logged, caller.author);
  const inspection = inspect(caller, found);
  const { git, worktree } = inspection.workspace;
  const patched = options.apply_patch ? filesToPatch(found, inspection, options) : [];
  if (patched.length > 0 && worktree !== Workspace.here(caller).worktree) {
    throw badInput(
      "bad_usage",
      "A patch goes only into the worktree that you are in.",
      "Run this in a clone.",
    );
  }
  const drift = inspection.drift.filter(({ path }) => !patched.includes(path));
  const verified = await verifyHandoff(caller, found, options, { ...inspection, drift });
  const paused = [...new Set(verified.drift.filter(isAboutFile).map(({ path }) => path))];
  const unaccepted = {
    ...verified,
    ...permissions(handoff, []),
    exclusive: false,
    patched: [],
    inherited: [],
  };
  if (!verified.ok && !options.despite_drift)
    return { ...unaccepted, accepted: false, may_write: false, writable: [] };

  if (git && patch) applyPatch(git, patch, patched, { rehearsal: true });
  const won = await store?.write(caller.author, (tx) =>
    win(tx, found, { worktree, root: store.root }, paused),
  );
  if (git && patch) applyPatch(git, patch, patched);
  if (!won?.exclusive) {
    const reason = won ? "This store did not make the handoff" : "There is no store here";
    warnings.push(
      `${reason}, so I cannot promise that you are the only one to accept it. Tell the sender.`,
    );
  }
  return {
    ...unaccepted,
    ...permissions(handoff, paused),
    ...won,
    accepted: true,
    status: won ? "accepted" : null,
    patched,
  };
}

/** Also for the same name: sibling subagents share one, and only one of them may win. */
function refuseTaken(logged: Logged | undefined, author: string): void {
  if (!logged?.closed && !logged?.accepted) return;
  const { id } = logged.handoff;
  if (logged.closed) {
    const message = `${id} was closed by ${logged.closed.author} at ${logged.closed.at}.`;
    throw refusal(
      "handoff_closed",
      message,
      "See the open ones with: handoff-steward handoff list",
    );
  }
  const { author: accepted_by = "", at } = logged.accepted ?? {};
  const hint =
    accepted_by === author
      ? `If that was this session, carry on: handoff-steward handoff show ${id}`
      : "Leave its files to them. If that session has died: " +
        `handoff-steward handoff create --from ${accepted_by}`;
  throw refusal("already_accepted", `${id} was accepted by ${accepted_by} at ${at}.`, hint, {
    accepted_by,
  });
}

function win(
  tx: Transaction,
  { handoff, path }: FoundHandoff,
  { worktree, root }: { worktree: string; root: string },
  paused: string[],
): Won {
  const logged = findByPackage(tx.sql, handoff.handoff_id);
  refuseTaken(logged, tx.author);
  const id = logged?.handoff.id ?? nextId(tx.sql, "H");
  const exclusive = logged !== undefined && handoff.store?.store_id === identityOf(tx.sql).store_id;
  // A package from elsewhere joins this log, so that the brief and the guard know it.
  if (!logged) tx.append({ type: "handoff_created", ...handoff, id, path, root });
  const takesOver =
    exclusive && handoff.handoff_scope === "full-takeover" && handoff.sender !== tx.author;
  const inherited = takesOver ? passOn(tx, handoff.sender, tx.author) : [];
  tx.append({
    type: "handoff_accepted",
    id,
    worktree,
    root,
    may_write: mayWrite(handoff),
    paused,
    inherited,
  });
  return { id, exclusive, inherited };
}

/** The patch's files that differ from the snapshot, and that the receiver has not changed. */
function filesToPatch(
  { handoff, patch, path }: FoundHandoff,
  { workspace, drift, dirty }: Inspection,
  options: RerunOptions,
): string[] {
  if (!handoff.patch)
    throw badInput("no_patch", `${handoff.id} carries no patch.`, "Drop --apply-patch.");
  if (!patch || runtime.sha256(patch) !== handoff.patch.sha256) {
    throw badInput(
      "no_patch",
      `The patch is missing from ${path}, or damaged.`,
      "Give the path of a whole copy. A shared log holds no patch, so ask the sender for the file.",
    );
  }
  if (!workspace.git)
    throw badInput(
      "no_patch",
      `A patch needs git, and ${workspace.worktree} has none.`,
      "Run it in a clone.",
    );
  if (options.run_check) {
    const hint = "Accept with --apply-patch, then: handoff-steward handoff verify --run-check";
    throw badInput("bad_usage", "The check would run before the patch is applied.", hint);
  }
  const drifted = new Set(drift.filter(isAboutFile).map(({ path }) => path));
  const files = handoff.patch.files.filter((file) => drifted.has(file) && !dirty.has(file));
  for (const file of files) {
    const inner = submoduleOf(workspace.submodules, file);
    const remedy =
      inner && !inner.git
        ? "git submodule update --init --recursive"
        : workspace.isLeftOut(file) && "git sparse-checkout add FOLDER";
    if (!remedy) continue;
    throw refusal(
      "patch_conflict",
      `The patch changes ${oneLine(file)}, which is not checked out here.`,
      `Nothing was accepted or changed. First run: ${remedy}`,
    );
  }
  return files;
}

type Permissions = Omit<Accepted, keyof VerifiedHandoff | keyof Won | "accepted" | "patched">;

function permissions(handoff: Handoff, paused: string[]): Permissions {
  const { sender, handoff_scope, receiver_task, write_authorized, snapshot } = handoff;
  const may_write = mayWrite(handoff);
  const paths = (files: { path: string }[]): string[] => files.map(({ path }) => path);
  return {
    sender,
    sender_worktree: snapshot.worktree,
    handoff_scope,
    receiver_task,
    write_authorized,
    may_write,
    writable: may_write ? paths(snapshot.writable).filter((path) => !paused.includes(path)) : [],
    read_only: paths(
      may_write ? snapshot.read_only : [...snapshot.writable, ...snapshot.read_only],
    ),
    avoid: paths(snapshot.avoid),
    paused,
    next_action: handoff.next_action?.text ?? null,
    merge_back: handoff.merge_back?.text ?? null,
  };
}
