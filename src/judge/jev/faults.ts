/** What the SDK's errors mean. No message repeats a response body, which may echo the request. */
import { APIConnectionError, APIError } from "@typesafe-ai/sdk";
import { messageOf } from "../../system/errors.ts";
import { JudgeRefusal } from "../judge.ts";

const BY_STATUS: Record<number, string> = {
  400: "Jev did not accept the request; check the `model` setting",
  401: "Jev does not accept the key; run `handoff-steward login`",
  402: "The TypeSafe account has no credit",
  403: "Jev wants a key; run `handoff-steward login`",
  404: "Nothing answers at /v1/systemone; check TYPESAFE_BASE_URL and the `model` setting",
  429: "Jev's rate limit is reached",
};

export function explainFault(error: unknown): unknown {
  if (error instanceof APIConnectionError)
    return new Error(`Jev cannot be reached: ${messageOf(error.cause ?? error)}.`);
  if (!(error instanceof APIError)) return error;
  const { status, body, requestId } = error;
  const where = `(HTTP ${status}${requestId ? `, ${requestId}` : ""}).`;
  const said = JSON.stringify(body ?? "");
  if (status === 403 && /^"\s*(?:\\n)*</.test(said))
    return new JudgeRefusal(`Jev's firewall blocked this text ${where}`);
  if (
    status === 413 ||
    (status !== 429 &&
      status < 500 &&
      /max_tokens_exceeded|too many tokens|context length/i.test(said))
  ) {
    return new JudgeRefusal(`The text is too long for Jev ${where}`);
  }
  return new Error(
    `${BY_STATUS[status] ?? (status >= 500 ? "Jev is down or overloaded" : "Jev refused the request")} ${where}`,
  );
}
