/** What a chat server's errors mean. No message repeats a body, which may echo the request. */
import { messageOf } from "../../system/errors.ts";
import { NotReached } from "../model.ts";
import { ReplyTooLarge } from "../transport.ts";
import { type Endpoint, LOGIN, withoutSecrets } from "./endpoint.ts";

export interface Fault {
  status: number;
  /** The server's own words. They are matched, and never shown. */
  said: string;
  /** The origin that answered, which a redirect may have changed. */
  origin: string;
}

/** The fields that describe an error. Others, such as FastAPI's `input`, echo the notes. */
const ERROR_FIELDS = "error detail message msg loc type code param metadata raw".split(" ");
const SIZE_FIELDS = ["n_ctx", "n_prompt_tokens"];
const MOST_SAID = 4000;

export const CHECK_URL = "Check HANDOFF_CHAT_URL, which ends in /v1 as a rule.";
export const OTHER_MODEL = "Name another in the `model` setting or HANDOFF_CHAT_MODEL.";
const SET_KEY = `Set HANDOFF_CHAT_KEY, or run ${LOGIN}.`;
const SEE_LOG = "See its log, then run `handoff-steward doctor --live`.";

/** The statuses with which a server turns a request away before any model sees it. */
const TURNED_AWAY: Record<number, [cause: string, mend: string]> = {
  401: ["does not accept the key", SET_KEY],
  402: ["says that the account has no credit", "Add some."],
  403: ["does not allow this key or this model", SET_KEY],
  404: ["has no chat completions at that URL", CHECK_URL],
  405: ["has no chat completions at that URL", CHECK_URL],
  407: ["is behind a proxy that wants a login", "Put it in the proxy variable."],
  429: ["says that a rate limit or quota is reached", "Wait, or raise the limit."],
  503: ["is overloaded or still loading its model", "Try again soon."],
};

/** `json` is the parsed body, if it is JSON. */
export function faultIn(response: Response, text: string, json: unknown): Fault | undefined {
  // OpenRouter reports a provider's error inside a 200.
  const { error } = (json ?? {}) as { error?: { code?: unknown } };
  if (response.ok && !error) return undefined;
  const inner = Number(error?.code);
  const said = json === undefined ? text : JSON.stringify(json, [...ERROR_FIELDS, ...SIZE_FIELDS]);
  return {
    status: response.ok && inner >= 400 && inner < 600 ? inner : response.status,
    said: said.slice(0, MOST_SAID),
    origin: new URL(response.url).origin,
  };
}

export function lacksModel({ status, said }: Fault): boolean {
  if (status === 404) return /model|no endpoints/i.test(said);
  return status === 400 && /(?:valid|unknown) model|model.*(?:not.found|not exist)/i.test(said);
}

export function explainFault(fault: Fault, endpoint: Endpoint): Error {
  const { status } = fault;
  const say = (cause: string, mend: string): string =>
    `The chat server at ${endpoint.origin} ${cause} (HTTP ${status}). ${mend}`;
  const nameIt = "Put its final address in HANDOFF_CHAT_URL.";
  if (status >= 300 && status < 400) {
    return new NotReached(say("redirects in a way that cannot be followed", nameIt));
  }
  if ([401, 403].includes(status) && fault.origin !== endpoint.origin) {
    const cause = `redirects to ${fault.origin}, to which no key is sent`;
    return new NotReached(withoutSecrets(say(cause, nameIt), endpoint));
  }
  if (status === 401 && !endpoint.authorization) return new NotReached(say("wants a key", SET_KEY));
  if (lacksModel(fault)) {
    return new NotReached(say(`has no model ${JSON.stringify(endpoint.model)}`, OTHER_MODEL));
  }
  const known = TURNED_AWAY[status];
  if (known) return new NotReached(say(...known));
  return new Error(say(status >= 400 && status < 500 ? "refused the request" : "failed", SEE_LOG));
}

/** Explains a request that got no whole reply. */
export function explainSilence(error: unknown, endpoint: Endpoint): Error {
  const server = `The chat server at ${endpoint.origin}`;
  if (error instanceof ReplyTooLarge) {
    return new Error(`${server} gave no answer: ${error.message}. ${CHECK_URL}`);
  }
  const code = (error as NodeJS.ErrnoException).code;
  // The model may have been at work by then.
  if (/^(?:ECONNRESET|EPIPE|ERR_STREAM_PREMATURE_CLOSE)$/.test(code ?? "")) {
    return new Error(`${server} closed the connection before it had answered. ${SEE_LOG}`);
  }
  const cause = withoutSecrets(typeof code === "string" ? code : messageOf(error), endpoint);
  const mend = /CERT|SIGNATURE/.test(cause)
    ? "Name its certificate authority's file in NODE_EXTRA_CA_CERTS."
    : "Start it, or check HANDOFF_CHAT_URL and the proxy variables.";
  return new NotReached(`${server} cannot be reached (${cause}). ${mend}`);
}
