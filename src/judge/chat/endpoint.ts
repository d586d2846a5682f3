/** Where a question goes and with what credentials, from the URL as the user typed it. */
import { unescape as percentDecode } from "node:querystring";
import type { Environment } from "../../system/environment.ts";
import { NotReached } from "../model.ts";
import { isSecretParameter } from "../transport.ts";
import { findServer, isWebAddress } from "./server.ts";

export const LOGIN = "`handoff-steward login --judge chat`";

const ROUTE = "/chat/completions";
/** A shorter key is a placeholder, and hiding every "x" or "none" would spoil the answer. */
const SHORTEST_SECRET = 6;

export interface Endpoint {
  /** The only part of the URL that a message shows. */
  origin: string;
  /** The likeliest comes first. The other is tried if nothing is there. */
  addresses: string[];
  model: string;
  authorization?: string;
  secrets: string[];
}

function pathsOf({ pathname }: URL): string[] {
  const base = pathname.replace(/\/+$/, "");
  if (base.endsWith(ROUTE)) return [base];
  if (/\/v\d/.test(base)) return [base + ROUTE];
  return base ? [base + ROUTE, `${base}/v1${ROUTE}`] : [`/v1${ROUTE}`, ROUTE];
}

function unset(cause: string, name: string): NotReached {
  return new NotReached(`${cause}. Set ${name}, or run ${LOGIN}.`);
}

export function findEndpoint(env: Environment, setting?: string): Endpoint {
  const server = findServer(env);
  if (!server.url) throw unset("No chat server is named", "HANDOFF_CHAT_URL");
  if (!isWebAddress(server.url)) {
    throw unset("The chat URL does not start with http:// or https://", "HANDOFF_CHAT_URL");
  }
  const model = setting || server.model;
  if (!model) throw unset("No chat model is named", "HANDOFF_CHAT_MODEL");
  const key = server.key?.trim().replace(/^Bearer\s+/i, "");
  if (key && /[^ -~]/.test(key)) {
    throw unset("The chat key holds a line break or a character outside ASCII", "HANDOFF_CHAT_KEY");
  }

  const url = new URL(server.url);
  const password = percentDecode(url.password);
  const account = `${percentDecode(url.username)}:${password}`;
  const basic = account === ":" ? "" : Buffer.from(account).toString("base64");
  const inQuery = [...url.searchParams].filter(([name]) => isSecretParameter(name));
  const secrets = [key ?? "", basic, password, url.password, ...inQuery.map(([, value]) => value)];
  return {
    origin: url.origin,
    addresses: pathsOf(url).map((path) => url.origin + path + url.search),
    model,
    authorization: key ? `Bearer ${key}` : basic ? `Basic ${basic}` : undefined,
    secrets: secrets.filter((secret) => secret.length >= SHORTEST_SECRET),
  };
}

/** Hides the credentials in what a server said, also where JSON has escaped them. */
export function withoutSecrets(text: string, { secrets }: Endpoint): string {
  const spellings = (letter: string): string => {
    const code = letter.charCodeAt(0).toString(16).padStart(4, "0");
    return `(?:\\\\?\\u${code}|\\\\u${code})`;
  };
  const pattern = (key: string): RegExp => RegExp(key.split("").map(spellings).join(""), "gi");
  return secrets.reduce((rest, secret) => rest.replace(pattern(secret), "[hidden]"), text);
}
