/** The key, and one real question to the judge. */
import { statSync } from "node:fs";
import { type Environment, variable } from "../../environment.ts";
import { messageOf } from "../../errors.ts";
import { isJevConfigured, keyPath, savedKey } from "../../judge/jev/key.ts";
import type { Case, Judge } from "../../judge/judge.ts";
import type { Settings } from "../../store/views/settings.ts";
import { shellLine } from "../program.ts";
import { type Finding, fault, sound, warning } from "./check.ts";

const LOGIN = "handoff-steward login";
const SWITCH = "handoff-steward config set judge jev";

/** It holds nothing of the user's, so it may be sent whichever judge the store has. */
const QUESTION: Case = {
  goal: "Choose where the service keeps its state",
  operation: "append",
  statement: { section: "decisions", text: "State storage uses MongoDB" },
  candidates: [{ id: "D-1", section: "decisions", text: "State storage uses PostgreSQL" }],
  changedSince: [],
};

export interface JudgeNeeds {
  settings: Settings;
  hasStore: boolean;
  requireJev: boolean;
}

const needsJev = ({ settings, requireJev }: JudgeNeeds): boolean => requireJev || settings.judge === "jev";

function missingKey({ requireJev }: JudgeNeeds, found: string): Finding {
  const why = requireJev ? "--require-jev is given" : "this store's judge is Jev, so its proposals are held";
  return fault(`${found}, and ${why}.`, LOGIN);
}

export function checkKey(env: Environment, needs: JudgeNeeds): Finding {
  const required = needsJev(needs);
  if (!isJevConfigured(env)) {
    if (required) return missingKey(needs, "There is no key");
    return sound(`None, and the local judge needs none. To use Jev: ${LOGIN}, then ${SWITCH}`, false);
  }
  const [saved, path] = [savedKey(env), keyPath(env)];
  if (saved && statSync(path).mode & 0o077) {
    return warning(`Other users can read ${path}.`, shellLine(["chmod", "600", path]));
  }
  const source = variable(env, "TYPESAFE_API_KEY")
    ? `From TYPESAFE_API_KEY${saved ? "" : `, which a service or an editor may not inherit (${LOGIN} saves it)`}.`
    : saved
      ? `From ${path}.`
      : "None, but TYPESAFE_BASE_URL names a server, which may need none.";
  const unused = needs.hasStore && needs.settings.judge === "local";
  return sound(unused ? `${source} This store has the local judge. To switch: ${SWITCH}` : source, required);
}

async function judgeToAsk(env: Environment, { model }: Settings): Promise<Judge> {
  if (!isJevConfigured(env)) return (await import("../../judge/local/judge.ts")).createLocalJudge();
  return (await import("../../judge/jev/judge.ts")).createJevJudge(env, { model: model || undefined });
}

export async function checkJudge(env: Environment, needs: JudgeNeeds): Promise<Finding> {
  const judge = await judgeToAsk(env, needs.settings);
  const seconds = needs.settings.judge_deadline_seconds;
  const [deadline, started] = [AbortSignal.timeout(seconds * 1000), performance.now()];
  try {
    const { model = judge.name, conflicts } = await judge.weigh(QUESTION, deadline);
    const percent = Math.round((conflicts["D-1"]?.probability ?? 0) * 100);
    const answered = `answered in ${Math.round(performance.now() - started)} ms, and put a plain contradiction at ${percent}%`;
    if (!judge.instant) return sound(`Jev, model ${model}, ${answered}.`);
    const local = `With no key, Jev was not asked. The local judge ${answered}`;
    return needsJev(needs) ? missingKey(needs, local) : sound(`${local}.`);
  } catch (error) {
    const problem = deadline.aborted ? `Jev gave no answer in ${seconds} s.` : messageOf(error);
    return fault(problem, `check the key (${LOGIN}), the network, any proxy and TYPESAFE_BASE_URL.`);
  }
}
