/** TypeSafe's Jev, or any server that speaks its API. */
import { TypeSafeClient } from "@typesafe-ai/sdk";
import { type Environment, variable } from "../../system/environment.ts";
import {
  type Answers,
  type Candidate,
  type Case,
  JudgeRefusal,
  type RemoteJudge,
} from "../judge.ts";
import { proxiedFetch } from "../transport.ts";
import { readAnswers } from "./answers.ts";
import { findKey, isJevConfigured } from "./key.ts";
import { conflictQuestions, kindQuestion, questionsFor } from "./questions.ts";
import { JevSession } from "./session.ts";

const HOSTED = "https://api.typesafe.ai";

/** The gate's deadline is the only one. The SDK's own would give up on a slow local model. */
const NO_TIMEOUT_MS = 3_600_000;

export function createJevJudge(env: Environment, { model }: { model?: string } = {}): RemoteJudge {
  return {
    name: "jev",
    async weigh(judgeCase, signal) {
      const session = new JevSession(connect(env, model), judgeCase, signal);
      const answers = await askAll(session, judgeCase).catch((error) =>
        askAroundRefused(session, judgeCase, error),
      );
      return { ...answers, model: session.model, request_ids: session.requestIds };
    },
  };
}

function connect(env: Environment, model?: string): TypeSafeClient {
  if (!isJevConfigured(env)) {
    throw new Error(
      "This store's judge is Jev, and there is no key: " +
        "set TYPESAFE_API_KEY or run `handoff-steward login`.",
    );
  }
  // The SDK adds /v1/systemone itself.
  const baseURL = (variable(env, "TYPESAFE_BASE_URL") ?? HOSTED).replace(
    /(?:\/v1(?:\/systemone)?)?\/*$/,
    "",
  );
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL))
    throw new Error("TYPESAFE_BASE_URL is not an http or https URL.");
  return new TypeSafeClient({
    // A keyless server is still sent something, because the SDK insists.
    apiKey: findKey(env) ?? "none",
    baseURL,
    defaultModel: model ?? variable(env, "TYPESAFE_DEFAULT_MODEL") ?? "jev-latest",
    timeout: NO_TIMEOUT_MS,
    // Compatible servers may not take zstd, and the SDK's log would go to standard output.
    compression: false,
    logLevel: "off",
    fetch: proxiedFetch,
  });
}

async function askAll(session: JevSession, judgeCase: Case): Promise<Answers> {
  return readAnswers(judgeCase, await session.ask(questionsFor(judgeCase)));
}

/**
 * An entry that Jev refuses can be live, by a person's ruling. It would then have every later
 * proposal refused, so it is found and left out, and the verdict warns of that.
 */
async function askAroundRefused(
  session: JevSession,
  judgeCase: Case,
  error: unknown,
): Promise<Answers> {
  if (!(error instanceof JudgeRefusal) || judgeCase.candidates.length === 0) throw error;
  await session.ask({ update_kind: kindQuestion(judgeCase) });
  const refused = await findRefused(session, judgeCase, judgeCase.candidates);
  if (refused.length === 0) throw error;
  const answers = await askAll(session, {
    ...judgeCase,
    candidates: judgeCase.candidates.filter((one) => !refused.includes(one)),
  });
  return { ...answers, not_compared: refused.map(({ id }) => id) };
}

async function findRefused(
  session: JevSession,
  judgeCase: Case,
  among: readonly Candidate[],
): Promise<Candidate[]> {
  try {
    await session.ask(conflictQuestions(judgeCase, among));
    return [];
  } catch (error) {
    if (!(error instanceof JudgeRefusal)) throw error;
    if (among.length === 1) return [...among];
    const halves = [among.slice(0, among.length >> 1), among.slice(among.length >> 1)];
    return (await Promise.all(halves.map((half) => findRefused(session, judgeCase, half)))).flat();
  }
}
