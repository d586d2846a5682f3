/** Why a client gave no answer, in our own words: its own may repeat a key or the notes. */
import type { Exit } from "../../system/run.ts";
import { NotReached, TooLong } from "../model.ts";

export interface Failure {
  name: string;
  login: string;
  complaint: string;
  exit: Exit | undefined;
  /** It was still running at the deadline. */
  late: boolean;
}

const status = (codes: string): string => `(status|code|API Error)\\W{1,4}(${codes})\\b`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"), "i");

const TOO_LONG = anyOf(
  "prompt is too long|context.(window|length)|exceeds the maximum number of tokens",
  status("413"),
);

/** Failures before any model is reached, so they cost nothing. The first match is the cause. */
const REFUSALS: [RegExp, (failure: Failure) => string][] = [
  [
    anyOf("unknown (option|argument)|unexpected argument|unrecognized subcommand"),
    () => "is too old to be the judge. Update it",
  ],
  [
    anyOf("overloaded|high demand|at capacity", status("5\\d\\d")),
    () => "found its provider down or overloaded. Try again later",
  ],
  [
    anyOf("(rate|usage).limit|too many requests|quota|credit balance|hit your", status("429|402")),
    () => "has reached a rate or usage limit. Wait until that resets, or raise it",
  ],
  [
    anyOf(
      "not logged in|/login|(log|sign) in again|unauthorized|authenticat|auth method",
      "invalid_grant|API.key|missing environment variable",
      status("401|403"),
    ),
    ({ login }) => `is not logged in, or its login has lapsed. ${login}, or check its key`,
  ],
  [
    anyOf("model.*(not.?found|not exist|not supported)|entity was not found", status("404")),
    () => "does not have the model. Name one that it has: `handoff-steward config set model NAME`",
  ],
  [
    anyOf(
      "connection (error|failed|refused)|unreachable",
      "(unable to|can.t) (connect|reach)|fetch failed",
      "error sending request|failed to lookup|ECONN|ENOTFOUND|ENETUNREACH|EAI_AGAIN",
    ),
    () => "cannot reach its provider. Check the network, the proxy and any sandbox",
  ],
  [
    anyOf("read-only file system|EROFS"),
    () => "may not write its own files here. Run `handoff-steward recheck` outside the sandbox",
  ],
];

export function faultOf(failure: Failure): Error {
  const { name, complaint, exit, late } = failure;
  const refusal = REFUSALS.find(([pattern]) => pattern.test(complaint));
  if (TOO_LONG.test(complaint)) return new TooLong();
  if (refusal) return new NotReached(`${name} ${refusal[1](failure)}.`);
  if (late) {
    return new Error(
      `${name} did not answer in time. Raise judge_deadline_seconds, or set a quicker model.`,
    );
  }
  const ending = exit?.signal ?? `exit code ${exit?.code}`;
  const message = `${name} ended with ${ending} and no answer. Try it by itself, and update it.`;
  // These are the shell's codes for a program that could not be started.
  return exit?.code === 126 || exit?.code === 127 ? new NotReached(message) : new Error(message);
}
