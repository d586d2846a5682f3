/** The requests made for one case. */
import { APIConnectionError, APIError, type TypeSafeClient } from "@typesafe-ai/sdk";
import * as z from "zod/mini";
import { messageOf } from "../../system/errors.ts";
import { type Case, JudgeRefusal } from "../judge.ts";
import type { RawAnswers } from "./answers.ts";
import { type Questions, stateOf } from "./questions.ts";

/** What every compatible server takes in one request. */
const MOST_QUESTIONS = 64;
const MOST_BYTES = 64 * 1024;
const ENVELOPE_BYTES = 512;

const replySchema = z.object({
  model: z.optional(z.string().check(z.maxLength(200))),
  answers: z.record(z.string(), z.unknown()),
  usage: z.nullish(z.object({ truncated: z.optional(z.unknown()) })),
});

function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

export class JevSession {
  model: string | undefined;
  readonly requestIds: string[] = [];

  constructor(
    private readonly client: TypeSafeClient,
    private readonly judgeCase: Case,
    private readonly signal: AbortSignal,
  ) {}

  /**
   * Asks in as few parallel requests as fit. Every request has ended by the time that it returns or
   * throws.
   */
  async ask(questions: Questions): Promise<RawAnswers> {
    const replies = await Promise.allSettled(
      this.pack(questions).map((part) => this.request(part)),
    );
    const faults = replies.flatMap((reply) => (reply.status === "rejected" ? [reply.reason] : []));
    if (faults.length > 0)
      throw faults.find((fault) => !(fault instanceof JudgeRefusal)) ?? faults[0];
    return Object.assign(
      {},
      ...replies.map((reply) => reply.status === "fulfilled" && reply.value),
    );
  }

  private pack(questions: Questions): Questions[] {
    const room = MOST_BYTES - ENVELOPE_BYTES - sizeOf(stateOf(this.judgeCase));
    const parts: { entries: [string, Questions[string]][]; bytes: number }[] = [];
    for (const entry of Object.entries(questions)) {
      const bytes = sizeOf(entry);
      if (bytes > room)
        throw new JudgeRefusal("The text is too long for one request to Jev, which is 64 KiB.");
      const last = parts.at(-1);
      if (last && last.entries.length < MOST_QUESTIONS && last.bytes + bytes <= room) {
        last.entries.push(entry);
        last.bytes += bytes;
      } else parts.push({ entries: [entry], bytes });
    }
    return parts.map(({ entries }) => Object.fromEntries(entries));
  }

  private async request(questions: Questions): Promise<RawAnswers> {
    const { data, requestId } = await this.client
      .systemOne({ state: stateOf(this.judgeCase), questions }, { signal: this.signal })
      .withResponse()
      .catch((error) => Promise.reject(explainFault(error)));
    if (requestId) this.requestIds.push(requestId);
    const reply = replySchema.safeParse(data);
    if (!reply.success) throw new Error("Jev's reply is not the JSON that it should be.");
    const { model, answers, usage } = reply.data;
    if (usage?.truncated)
      throw new JudgeRefusal("The judge read only part of the text, which is too long for it.");
    if (
      Object.values(answers).some(
        (answer) => (answer as { type?: string } | null)?.type === "refusal",
      )
    ) {
      throw new JudgeRefusal("The judge declined to answer about this text.");
    }
    this.model ??= model;
    return answers;
  }
}

const BY_STATUS: Record<number, string> = {
  400: "Jev did not accept the request; check the `model` setting",
  401: "Jev does not accept the key; run `handoff-steward login`",
  402: "The TypeSafe account has no credit",
  403: "Jev wants a key; run `handoff-steward login`",
  404: "Nothing answers at /v1/systemone; check TYPESAFE_BASE_URL and the `model` setting",
  429: "Jev's rate limit is reached",
};

/** What the SDK's errors mean. No message repeats a response body, which may echo the request. */
function explainFault(error: unknown): unknown {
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
  const general = status >= 500 ? "Jev is down or overloaded" : "Jev refused the request";
  return new Error(`${BY_STATUS[status] ?? general} ${where}`);
}
