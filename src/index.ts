/**
 * The library: the same operations as the command line, typed, with a judge of your own if you
 * wish.
 */

import { brief } from "./brief/commands/brief.ts";
import { search } from "./brief/commands/search.ts";
import { show } from "./brief/commands/show.ts";
import { status } from "./brief/commands/status.ts";
import { operationsOf } from "./catalog/commands.ts";
import { openStores } from "./catalog/features.ts";
import { performWithNews } from "./catalog/perform.ts";
import { diff } from "./document/commands/diff.ts";
import type { HandoffDocument } from "./document/document.ts";
import type { Entry } from "./document/entry.ts";
import type { ProposalInput } from "./document/proposal.ts";
import { calibrate } from "./gate/commands/calibrate.ts";
import { escalations } from "./gate/commands/escalations.ts";
import { add, done, remove, replace, update } from "./gate/commands/propose.ts";
import { recheck } from "./gate/commands/recheck.ts";
import { reopen } from "./gate/commands/reopen.ts";
import { resolve } from "./gate/commands/resolve.ts";
import { dispute, rollback, withdraw } from "./gate/commands/rule.ts";
import { submit } from "./gate/commands/submit.ts";
import type { Verdict } from "./gate/verdict.ts";
import { archive, init } from "./goals/commands.ts";
import { handoffCreate } from "./handoff/commands/create.ts";
import { handoffList, handoffShow } from "./handoff/commands/read.ts";
import { handoffAccept, handoffClose, handoffVerify } from "./handoff/commands/receive.ts";
import { history } from "./history/commands/history.ts";
import { exportLog, restore } from "./history/commands/transfer.ts";
import { verify } from "./history/commands/verify.ts";
import { importPath } from "./import/commands.ts";
import { undoImport } from "./import/undo/command.ts";
import type { Judge } from "./judge/judge.ts";
import { news } from "./news/commands.ts";
import { inboxSend } from "./news/send.ts";
import { type Waited, wait } from "./news/wait.ts";
import { type Caller, Context } from "./operations/context.ts";
import { type InputOf, isStream, type Operation, type ResultOf } from "./operations/operation.ts";
import { redact } from "./redaction/commands.ts";
import { review } from "./review/commands.ts";
import { configGet, configSet } from "./settings/commands/config.ts";
import { join, share } from "./sharing/commands/share.ts";
import { syncWith } from "./sharing/commands/sync.ts";
import { type Environment, processEnvironment } from "./system/environment.ts";
import { dispatchCreate, dispatchList, dispatchShow } from "./team/commands/dispatch.ts";
import { dispatchClose, dispatchReturn } from "./team/commands/dispatch-return.ts";
import { inboxList, inboxRead } from "./team/commands/inbox.ts";
import { journalAdd, journalList } from "./team/commands/journal.ts";
import { taskAdd, taskUpdate } from "./team/commands/task-plan.ts";
import { taskGraph, taskList, taskShow } from "./team/commands/task-read.ts";
import { taskCancel, taskRelease } from "./team/commands/task-stop.ts";
import { taskClaim, taskDone, taskFail, taskGate, taskHandoff } from "./team/commands/task-work.ts";
import { parse } from "./text/fields.ts";
import { reconcile } from "./watchdog/commands/watch.ts";

export type { Status } from "./brief/commands/status.ts";
export type { LoggedEvent } from "./catalog/events.ts";
export type { DocumentMeta, HandoffDocument } from "./document/document.ts";
export type { Content, Entry } from "./document/entry.ts";
export type { ProposalInput } from "./document/proposal.ts";
export type { Section } from "./document/sections.ts";
export type { EscalationBrief } from "./gate/rulings/escalation-brief.ts";
export type { RulingResult } from "./gate/rulings/ruling.ts";
export type { Verdict } from "./gate/verdict.ts";
export * from "./judge/judge.ts";
export { createLocalJudge } from "./judge/local/judge.ts";
export type { News, NewsItem } from "./news/item.ts";
export type { Waited } from "./news/wait.ts";
export type { ReviewFinding } from "./review/finding.ts";
export type { Settings } from "./settings/fold.ts";
export type { Environment } from "./system/environment.ts";
export { StewardError } from "./system/errors.ts";

export interface StewardOptions {
  /** The store's folder. By default it is found as the command line finds it. */
  root?: string;
  /** The `author_ref` of whatever names none. */
  author?: string;
  /** Takes the place of the judge that the store's settings name. */
  judge?: Judge;
  /** The working folder, the variables and the clock. By default the process's own. */
  env?: Environment;
}

/** An input whose fields are all optional may be left out. */
type Call<Input, Result> = (
  ...input: Partial<Input> extends Input ? [Input?] : [Input]
) => Promise<Result>;
type One<Op> = Call<InputOf<Op>, ResultOf<Op>>;
type Many<Op> = Call<InputOf<Op>, ResultOf<Op>[]>;

/**
 * A method is named after its command, takes the flags as fields, and returns the JSON. Errors are
 * `StewardError`s.
 */
export class Steward {
  private readonly caller: Caller;
  private closing = new AbortController();

  constructor({ root, author, judge, env = processEnvironment() }: StewardOptions = {}) {
    this.caller = { env, door: "library", stores: openStores(env), root, as: author, judge };
  }

  readonly init: One<typeof init> = this.bind(init);
  readonly add: One<typeof add> = this.bind(add);
  readonly update: One<typeof update> = this.bind(update);
  readonly replace: One<typeof replace> = this.bind(replace);
  readonly remove: Many<typeof remove> = this.bind(remove);
  readonly done: Many<typeof done> = this.bind(done);
  readonly submit: Call<ProposalInput & { dry_run?: boolean }, Verdict> = this.bind(submit);
  readonly withdraw: One<typeof withdraw> = this.bind(withdraw);
  readonly import: One<typeof importPath> = this.bind(importPath);
  readonly undoImport: One<typeof undoImport> = this.bind(undoImport);

  readonly status: One<typeof status> = this.bind(status);
  readonly show: Call<Omit<InputOf<typeof show>, "part">, HandoffDocument> = this.bind(show);
  readonly brief: One<typeof brief> = this.bind(brief);
  readonly news: One<typeof news> = this.bind(news);
  readonly search: One<typeof search> = this.bind(search);
  readonly review: One<typeof review> = this.bind(review);
  readonly history: Many<typeof history> = this.bind(history);
  readonly diff: One<typeof diff> = this.bind(diff);

  readonly escalations: One<typeof escalations> = this.bind(escalations);
  readonly resolve: Many<typeof resolve> = this.bind(resolve);
  readonly dispute: One<typeof dispute> = this.bind(dispute);
  readonly reopen: One<typeof reopen> = this.bind(reopen);
  readonly rollback: One<typeof rollback> = this.bind(rollback);
  readonly recheck: One<typeof recheck> = this.bind(recheck);
  readonly calibrate: One<typeof calibrate> = this.bind(calibrate);
  readonly configGet: One<typeof configGet> = this.bind(configGet);
  readonly configSet: One<typeof configSet> = this.bind(configSet);

  readonly verify: One<typeof verify> = this.bind(verify);
  readonly export: Many<typeof exportLog> = this.bind(exportLog);
  readonly restore: One<typeof restore> = this.bind(restore);
  readonly redact: One<typeof redact> = this.bind(redact);
  readonly archive: One<typeof archive> = this.bind(archive);
  readonly reconcile: One<typeof reconcile> = this.bind(reconcile);

  readonly handoffCreate: One<typeof handoffCreate> = this.bind(handoffCreate);
  readonly handoffVerify: One<typeof handoffVerify> = this.bind(handoffVerify);
  readonly handoffAccept: One<typeof handoffAccept> = this.bind(handoffAccept);
  readonly handoffClose: One<typeof handoffClose> = this.bind(handoffClose);
  readonly handoffList: One<typeof handoffList> = this.bind(handoffList);
  readonly handoffShow: One<typeof handoffShow> = this.bind(handoffShow);

  readonly taskAdd: One<typeof taskAdd> = this.bind(taskAdd);
  readonly taskUpdate: One<typeof taskUpdate> = this.bind(taskUpdate);
  readonly taskList: One<typeof taskList> = this.bind(taskList);
  readonly taskShow: One<typeof taskShow> = this.bind(taskShow);
  readonly taskGraph: One<typeof taskGraph> = this.bind(taskGraph);
  readonly taskClaim: One<typeof taskClaim> = this.bind(taskClaim);
  readonly taskRelease: One<typeof taskRelease> = this.bind(taskRelease);
  readonly taskDone: One<typeof taskDone> = this.bind(taskDone);
  readonly taskFail: One<typeof taskFail> = this.bind(taskFail);
  readonly taskCancel: One<typeof taskCancel> = this.bind(taskCancel);
  readonly taskGate: One<typeof taskGate> = this.bind(taskGate);
  readonly taskHandoff: One<typeof taskHandoff> = this.bind(taskHandoff);

  readonly dispatchCreate: One<typeof dispatchCreate> = this.bind(dispatchCreate);
  readonly dispatchReturn: One<typeof dispatchReturn> = this.bind(dispatchReturn);
  readonly dispatchClose: One<typeof dispatchClose> = this.bind(dispatchClose);
  readonly dispatchList: One<typeof dispatchList> = this.bind(dispatchList);
  readonly dispatchShow: One<typeof dispatchShow> = this.bind(dispatchShow);
  readonly inboxSend: One<typeof inboxSend> = this.bind(inboxSend);
  readonly inboxRead: One<typeof inboxRead> = this.bind(inboxRead);
  readonly inboxList: One<typeof inboxList> = this.bind(inboxList);
  readonly journalAdd: One<typeof journalAdd> = this.bind(journalAdd);
  readonly journalList: One<typeof journalList> = this.bind(journalList);

  readonly share: One<typeof share> = this.bind(share);
  readonly join: One<typeof join> = this.bind(join);
  readonly sync: One<ReturnType<typeof syncWith>> = this.bind(syncWith(operationsOf));

  /** Aborting `signal`, or closing, ends it with the error `cancelled`. */
  readonly wait = (
    input?: InputOf<typeof wait>,
    { signal }: { signal?: AbortSignal } = {},
  ): Promise<Waited> => {
    const ended = AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]);
    return this.bind<Waited>(wait, ended)(input);
  };

  /** One entry, live or not. */
  entry(id: string): Promise<Entry> {
    return this.bind<Entry>(show)({ part: id });
  }

  /** Waits for the writes under way, and lets go of the store. */
  close(): Promise<void> {
    this.closing.abort();
    this.closing = new AbortController();
    return this.caller.stores.close();
  }

  private bind<Result>(
    operation: Operation,
    signal?: AbortSignal,
  ): (input?: unknown) => Promise<Result> {
    return async (given = {}) => {
      const input = parse(
        operation.input,
        given,
        `See the fields with: handoff-steward ${operation.name} --help`,
      );
      const context = new Context({ ...this.caller, signal });
      const result = await performWithNews(operation, input, context);
      return (isStream(result) ? await Array.fromAsync(result) : result) as Result;
    };
  }
}
