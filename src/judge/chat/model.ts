/** A model behind any OpenAI-compatible /chat/completions. */
import type { Environment } from "../../system/environment.ts";
import type { Model, Prompt, Reply } from "../model.ts";
import { proxiedFetch } from "../transport.ts";
import { answerWouldFit, refusedAsTooLong } from "./context.ts";
import { type Endpoint, findEndpoint } from "./endpoint.ts";
import { explainFault, explainSilence, type Fault, faultIn, lacksModel } from "./faults.ts";
import { readReply } from "./reply.ts";
import { blamedBy, bodyOf, type Parameter } from "./request.ts";

interface Outcome {
  json: unknown;
  fault?: Fault;
}

/** Tries the endpoint's addresses until something is there. */
async function post(endpoint: Endpoint, body: object, signal: AbortSignal): Promise<Outcome> {
  const { addresses, authorization } = endpoint;
  const headers = {
    accept: "application/json",
    "content-type": "application/json",
    "user-agent": "handoff-steward",
    ...(authorization && { authorization }),
  };
  const init = { method: "POST", headers, body: JSON.stringify(body), signal };
  let outcome: Outcome = { json: undefined };
  for (const address of addresses) {
    const response = await proxiedFetch(address, init).catch((error) => {
      signal.throwIfAborted();
      throw explainSilence(error, endpoint);
    });
    const text = await response.clone().text();
    const json: unknown = await response.json().catch(() => undefined);
    const fault = faultIn(response, text, json);
    outcome = { json, fault };
    if (!fault || ![404, 405].includes(fault.status) || lacksModel(fault)) break;
  }
  return outcome;
}

/** Each further request leaves out at least one more of four parameters, so the asking ends. */
async function ask(endpoint: Endpoint, prompt: Prompt, signal: AbortSignal): Promise<Reply> {
  const refused = new Set<Parameter>();
  for (;;) {
    signal.throwIfAborted();
    const { json, fault } = await post(endpoint, bodyOf(prompt, endpoint, refused), signal);
    if (!fault) return readReply(json, prompt, endpoint);
    const tooLong = refusedAsTooLong(fault);
    const blamed = tooLong && !answerWouldFit(fault) ? [] : blamedBy(fault, refused);
    if (blamed.length === 0) throw tooLong ?? explainFault(fault, endpoint);
    for (const name of blamed) refused.add(name);
  }
}

/** `model` is the store's setting. The server is looked up each time: `login` may change it. */
export function createChatModel(env: Environment, model?: string): Model {
  return {
    name: "chat",
    ask: async (prompt, signal) => ask(findEndpoint(env, model), prompt, signal),
  };
}
