/** What the judge needs on this machine, and one real question to it. */
import { statSync } from "node:fs";
import { gateOf, insisting, isModel } from "../gate/gate.ts";
import { tryPairs } from "../gate/trial.ts";
import { readiness } from "../judge/consent.ts";
import type { Case, Judge } from "../judge/judge.ts";
import type { JudgeKind, Setup } from "../judge/kind.ts";
import { BUILT_IN, defaultJudge, HOSTED, JUDGES, requireJudge } from "../judge/kinds.ts";
import { userFilePath } from "../judge/user-files.ts";
import type { Settings } from "../settings/fold.ts";
import { identityOf } from "../store/identity.ts";
import type { Store } from "../store/store.ts";
import type { Environment } from "../system/environment.ts";
import { messageOf } from "../system/errors.ts";
import { shellLine } from "../system/program.ts";
import { type CheckResult, failed, passed, warning } from "./check.ts";

/** These questions hold nothing of the user's. */
const GOAL = "Run a small web service";
const CONFLICTS: readonly [entry: string, proposed: string][] = [
  ["State storage uses PostgreSQL", "State storage uses MongoDB"],
  ["All customer data stays in the EU", "Customer records are replicated to Virginia every night"],
  ["Nobody deploys on a Friday", "The weekly release goes out on Friday afternoon"],
];
const COMPATIBLE: readonly [entry: string, proposed: string][] = [
  ["Access tokens expire after 15 minutes", "Refresh tokens expire after 30 days"],
  ["Logs are written as JSON", "Each log line carries the id of its request"],
  ["The logo is blue", "Unit tests run on every push"],
];

export interface JudgeNeeds {
  settings: Settings;
  store?: Store;
  requireJev: boolean;
}

const switchTo = ({ name }: JudgeKind): string => `handoff-steward config set judge ${name}`;

/**
 * The store's judge. Where that is only the built-in one, a judge that is set up but not yet used
 * is examined.
 */
function judgeInQuestion(env: Environment, { settings }: JudgeNeeds): JudgeKind {
  const kind = requireJudge(settings.judge);
  return kind === BUILT_IN ? defaultJudge(env) : kind;
}

function setupOf(env: Environment, kind: JudgeKind, { store }: JudgeNeeds): Setup {
  return store && kind.needsConsent
    ? readiness(env, store.read(identityOf).store_id, kind)
    : kind.setup(env);
}

/** What is missing for the store's judge, or for Jev if that is required. */
function lack(env: Environment, needs: JudgeNeeds): CheckResult | undefined {
  const required = needs.requireJev ? HOSTED.setup(env) : undefined;
  if (required && !required.ready)
    return failed(`${required.detail} --require-jev is given.`, required.fix);
  const setup = setupOf(env, requireJudge(needs.settings.judge), needs);
  if (setup.ready) return undefined;
  const meanwhile =
    needs.settings.unjudged === "hold" ? "its proposals are held" : "the built-in rules decide";
  return failed(`${setup.detail} This store depends on that, so ${meanwhile}.`, setup.fix);
}

export function checkKey(env: Environment, needs: JudgeNeeds): CheckResult {
  const missing = lack(env, needs);
  if (missing) return missing;
  const paths = JUDGES.flatMap(({ login }) => (login ? userFilePath(env, login.file) : []));
  const exposed = paths.find(
    (path) => (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077,
  );
  if (exposed)
    return warning(`Other users can read ${exposed}.`, shellLine(["chmod", "600", exposed]));
  const kind = judgeInQuestion(env, needs);
  const { detail } = kind.setup(env);
  if (kind === BUILT_IN) {
    const others = JUDGES.filter((other) => other !== BUILT_IN).map(
      (other) => `${other.title}: ${switchTo(other)}`,
    );
    return passed(`${detail} It misses most reversals. To use ${others.join("; ")}`, false);
  }
  const isUsed = kind.name === needs.settings.judge;
  const advice =
    needs.store && !isUsed ? ` This store has ${BUILT_IN.title}. To switch: ${switchTo(kind)}` : "";
  return passed(detail + advice, isUsed || needs.requireJev);
}

export async function checkJudge(env: Environment, needs: JudgeNeeds): Promise<CheckResult> {
  const missing = lack(env, needs);
  if (missing) return missing;
  const kind = judgeInQuestion(env, needs);
  const judge = await kind.open(env, needs.settings.model || undefined);
  // A model is asked only for a store, since the consent is for a store.
  return isModel(judge)
    ? tryModel(kind, needs.store as Store)
    : askOnce(kind, judge, needs.settings);
}

async function askOnce(kind: JudgeKind, judge: Judge, settings: Settings): Promise<CheckResult> {
  const [entry = "", text = ""] = CONFLICTS[0] ?? [];
  const question: Case = {
    goal: GOAL,
    operation: "append",
    statement: { section: "decisions", text },
    candidates: [{ id: "D-1", section: "decisions", text: entry }],
    changedSince: [],
  };
  const seconds = settings.judge_deadline_seconds || 60;
  const [deadline, started] = [AbortSignal.timeout(seconds * 1000), performance.now()];
  try {
    const { model = judge.name, conflicts } = await judge.weigh(question, deadline);
    const percent = Math.round((conflicts["D-1"]?.probability ?? 0) * 100);
    const elapsed = elapsedSince(started);
    const answered = `answered in ${elapsed}, and put a plain contradiction at ${percent}%.`;
    if (judge.instant)
      return passed(`With no key, ${HOSTED.title} was not asked. The local judge ${answered}`);
    return passed(`${kind.title}, model ${model}, ${answered}`);
  } catch (error) {
    const problem = deadline.aborted
      ? `${kind.title} gave no answer in ${seconds} s.`
      : messageOf(error);
    const variables = kind.variables.plain.join(" and ");
    return failed(
      problem,
      `check the key (handoff-steward login), the network, any proxy, ${variables}.`,
    );
  }
}

/** A tiny model calls everything a conflict, or nothing. One miss is allowed, no false alarm. */
async function tryModel(kind: JudgeKind, store: Store): Promise<CheckResult> {
  const gate = insisting(await gateOf(store));
  const pairs = [...CONFLICTS, ...COMPATIBLE].map(([entry, proposed]) => ({
    entry: { section: "decisions", text: entry } as const,
    proposed: { section: "decisions", text: proposed } as const,
  }));
  const started = performance.now();
  try {
    const tried = await tryPairs(gate, GOAL, pairs);
    const held = tried.map(({ probability }) => probability === 1);
    const [caught, wronged] = [held.slice(0, CONFLICTS.length), held.slice(CONFLICTS.length)].map(
      (some) => some.filter(Boolean).length,
    ) as [number, number];
    const score =
      `held ${caught} of ${CONFLICTS.length} contradictions and ${wronged} of ` +
      `${COMPATIBLE.length} compatible pairs`;
    const subject = `The model ${tried[0]?.model}, through ${kind.title},`;
    if (caught >= CONFLICTS.length - 1 && wronged === 0) {
      return passed(`${subject} answered in ${elapsedSince(started)}, and ${score}.`);
    }
    return failed(
      `${subject} is too weak to be the judge: it ${score}.`,
      "handoff-steward config set model NAME",
    );
  } catch (error) {
    return failed(messageOf(error), `mend that, or use the built-in rules: ${switchTo(BUILT_IN)}`);
  }
}

function elapsedSince(started: number): string {
  return `${Math.round(performance.now() - started)} ms`;
}
