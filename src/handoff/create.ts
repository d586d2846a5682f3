/** Making a handoff: compose the record, log it, save the package, and route it. */

import { rmSync } from "node:fs";
import type { Proof } from "../evidence/proof.ts";
import { nextId } from "../store/ids.ts";
import { badInput, explain } from "../system/errors.ts";
import { refuseSecrets } from "../text/secrets.ts";
import { count, oneLine } from "../text/text.ts";
import { type Composed, compose } from "./compose.ts";
import { reserve, saveAsLatest, savePackage, wantedPath } from "./destination.ts";
import { packageAt, seal } from "./envelope.ts";
import { sameSubstance } from "./find.ts";
import { findHandoff } from "./fold.ts";
import { type Handoff, mayWrite, type PackageRoute } from "./record.ts";
import { wordsOf } from "./render/parts.ts";
import { renderPrompt } from "./render/prompt.ts";
import { requoted } from "./renew.ts";
import type { HandoffRequest } from "./request.ts";
import { route, routingTo } from "./route.ts";
import { sendersWorkspace } from "./workspace/senders.ts";
import type { HandoffCaller } from "./workspace/workspace.ts";
import { Workspace } from "./workspace/workspace.ts";

export interface Created
  extends Pick<Handoff, "id" | "path" | "mode" | "handoff_scope" | "receiver_task"> {
  /** For the receiver's first message. */
  prompt: string;
  /** For the sender: what to stop, and that delivery is not acceptance. */
  message: string;
  stop_writing: string[];
  write_authorized: Handoff["write_authorized"];
  may_write: boolean;
  reconstructed: boolean;
  check: Proof | null;
  unverified: string[];
  route: PackageRoute | null;
  warnings: string[];
}

export async function createHandoff(
  caller: HandoffCaller,
  request: HandoffRequest,
): Promise<Created> {
  const { store, warnings } = caller;
  refuseSecrets([caller.author, request], caller.ownKeys);
  if (request.push && !request.route)
    throw badInput("bad_usage", "There is nothing to push.", "Add --route FOLDER.");
  const workspace = Workspace.here(caller);
  const wanted = wantedPath(caller, workspace, request, caller.env.now());
  const routing = request.route
    ? routingTo(caller, workspace, request.route, request.push ?? false)
    : undefined;
  if (request.from) warnOfStranger(caller, request.from);

  const composed = await compose(caller, sendersWorkspace(caller, workspace, request), request);
  const { handoff, text } = await deliver(caller, composed, wanted);
  if (request.out && handoff.path !== wanted)
    warnings.push(`${wanted} is taken, and is left as it is.`);
  if (routing) {
    const routed = await route(caller, routing, handoff, text);
    handoff.route = routed;
    const now = await store?.write(caller.author, (tx) => {
      tx.append({ type: "handoff_routed", id: handoff.id, route: routed });
      return findHandoff(tx.sql, handoff.id)?.handoff;
    });
    if (now && !sameSubstance(handoff, now))
      warnings.push(`A text was redacted meanwhile. This copy may still hold it: ${routed.path}`);
    if (routed.failed) {
      warnings.push(
        `The ${routed.failed} failed, which the package lists as a blocker: ${routed.result}`,
      );
      await save(caller, handoff, composed.patch);
    }
  }
  if (!store && !request.out) saveAsLatest(caller, seal(handoff, composed.patch));
  return receipt(handoff, warnings, store?.home === "git");
}

/** The name is taken first, so that an unwritable folder is found before anything is logged. */
async function deliver(
  caller: HandoffCaller,
  composed: Composed,
  wanted: string,
): Promise<{ handoff: Handoff; text: string }> {
  const { draft, patch } = composed;
  refuseSecrets(draft, caller.ownKeys);
  const path = reserve(caller, wanted);
  const sealed = (id: string, record = draft): { handoff: Handoff; text: string } => {
    const handoff = { id, path, ...record };
    return { handoff, text: seal(handoff, patch) };
  };
  let logged: ReturnType<typeof sealed> | undefined;
  try {
    logged = await caller.store?.write(caller.author, (tx) => {
      const result = sealed(nextId(tx.sql, "H"), requoted(tx.sql, draft));
      tx.append({ type: "handoff_created", ...result.handoff, root: caller.store?.root });
      return result;
    });
    const result =
      logged ??
      sealed(
        `H-${draft.created_at.slice(0, 10).replaceAll("-", "")}-${draft.handoff_id.slice(0, 8)}`,
      );
    return await save(caller, result.handoff, patch);
  } catch (error) {
    if (!packageAt(path)) rmSync(path, { force: true });
    if (!logged) throw error;
    const instead = `Read it with: handoff-steward handoff show ${logged.handoff.id}`;
    caller.warnings.push(
      `The handoff is logged, but its file was not saved: ${explain(error).message}. ${instead}`,
    );
    return logged;
  }
}

/** Written from the log and under its lock, so that a redaction comes wholly before or after. */
async function save(
  { store }: HandoffCaller,
  made: Handoff,
  patch: Buffer | undefined,
): Promise<{ handoff: Handoff; text: string }> {
  const write = (handoff: Handoff): { handoff: Handoff; text: string } => {
    const text = seal(handoff, patch);
    savePackage(store?.folder, made.path, text);
    return { handoff, text };
  };
  if (!store) return write(made);
  return store.database.locked((sql) => write(findHandoff(sql, made.id)?.handoff ?? made));
}

/** A mistyped name would freeze nobody, and pass on nobody's tasks. */
function warnOfStranger({ store, warnings }: HandoffCaller, author: string): void {
  const query = "SELECT author FROM events GROUP BY author ORDER BY max(seq) DESC";
  const authors = store?.read((sql) => sql.column<string>(query));
  if (!authors || authors.includes(author)) return;
  warnings.push(
    `${author} never wrote to this store. The latest who did: ` +
      `${oneLine(authors.slice(0, 5).join(", "))}.`,
  );
}

function receipt(handoff: Handoff, warnings: string[], isShared: boolean): Created {
  const { id, path, mode, handoff_scope, receiver_task, write_authorized, check, snapshot } =
    handoff;
  const words = wordsOf(handoff);
  const unverified = handoff.completed.filter(({ verified }) => !verified).map(({ text }) => text);
  if (check?.status === "failed")
    warnings.push(`The check failed with exit ${check.exit_code}, and is listed as a blocker.`);
  if (isShared && handoff.patch && !handoff.route) {
    warnings.push(
      "The patch is in the package's file, and not in the shared log. " +
        `A receiver in another clone needs a copy of ${path}.`,
    );
  }
  if (unverified.length > 0) {
    const claims = count(unverified.length, "completed claim is", "completed claims are");
    warnings.push(
      `${claims} marked unverified. Evidence is a file, a URL that answers, ` +
        "or run:COMMAND that passes.",
    );
  }
  return {
    id,
    path,
    prompt: renderPrompt(handoff, isShared),
    message: [words.senderRule[handoff_scope], words.notAcceptance].join(" "),
    stop_writing: snapshot.writable.map((file) => file.path),
    mode,
    handoff_scope,
    receiver_task,
    write_authorized,
    may_write: mayWrite(handoff),
    reconstructed: handoff.reconstructed_by !== undefined,
    check: check ?? null,
    unverified,
    route: handoff.route ?? null,
    warnings,
  };
}
