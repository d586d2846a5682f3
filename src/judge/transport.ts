/**
 * A `fetch` for the judges that follows the usual proxy variables. The runtime's own ignores or
 * refuses SOCKS, and sends even loopback requests through an HTTP proxy.
 */
import { type Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { getProxyForUrl } from "proxy-from-env";

const MOST_REPLY_MIB = 4;
const MOST_REDIRECTS = 5;
/** The only headers that follow a redirect to another origin. */
const PUBLIC_HEADERS = ["accept", "content-type", "user-agent"];

export class ReplyTooLarge extends Error {
  constructor() {
    super(`the reply is larger than ${MOST_REPLY_MIB} MiB`);
  }
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:localhost|.+\.localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

export function isSecretParameter(name: string): boolean {
  return /key|token|secret|password|^code$|^sig$/i.test(name);
}

async function agentFor(url: URL): Promise<Agent | undefined> {
  const proxy = isLoopback(url) ? "" : getProxyForUrl(url.href);
  if (!proxy) return undefined;
  // The address may hold a password, so no error repeats it.
  if (!URL.canParse(proxy)) throw new Error("the proxy variable does not hold a valid URL");
  if (!proxy.startsWith("socks"))
    return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy);
  // The proxy looks the name up: behind one, the local resolver often cannot.
  return new (await import("socks-proxy-agent")).SocksProxyAgent(
    proxy.replace(/^socks5:/, "socks5h:"),
  );
}

async function readBody(reply: IncomingMessage): Promise<Uint8Array<ArrayBuffer> | null> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of reply) {
    bytes += chunk.length;
    if (bytes > MOST_REPLY_MIB * 2 ** 20) throw new ReplyTooLarge();
    chunks.push(chunk);
  }
  return bytes > 0 ? new Uint8Array(Buffer.concat(chunks)) : null;
}

async function send(url: URL, init: RequestInit): Promise<Response> {
  const options = {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    signal: init.signal ?? undefined,
    agent: await agentFor(url),
  };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, resolve)
      .on("error", reject)
      .end(init.body);
  });
  const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [
    name,
    String(value),
  ]);
  const response = new Response(await readBody(reply), { status: reply.statusCode, headers });
  return Object.defineProperty(response, "url", { value: url.href });
}

/** Only 307 and 308 keep a POST's body. None is followed from https down to http. */
export function redirectOf(response: Response, from: URL): URL | undefined {
  const location = response.headers.get("location");
  if (!location || ![307, 308].includes(response.status)) return undefined;
  const to = URL.parse(location, from);
  return to && [from.protocol, "https:"].includes(to.protocol) ? to : undefined;
}

export async function proxiedFetch(address: string, init: RequestInit = {}): Promise<Response> {
  let url = new URL(address);
  let headers = [...new Headers(init.headers)];
  for (let redirects = 0; ; redirects += 1) {
    const response = await send(url, { ...init, headers });
    const next = redirectOf(response, url);
    if (!next || redirects === MOST_REDIRECTS) return response;
    if (next.origin !== url.origin) {
      headers = headers.filter(([name]) => PUBLIC_HEADERS.includes(name));
      next.username = "";
      next.password = "";
      // A server that moves a request usually keeps its query, where some gateways take the key.
      for (const name of url.searchParams.keys()) {
        if (isSecretParameter(name)) next.searchParams.delete(name);
      }
    }
    url = next;
  }
}
