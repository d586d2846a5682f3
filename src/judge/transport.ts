/**
 * A `fetch` for the SDK that follows the usual proxy variables.
 * The runtime's own ignores or refuses SOCKS, and sends even loopback requests through an HTTP proxy.
 */
import { type Agent, request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import { buffer } from "node:stream/consumers";
import { getProxyForUrl } from "proxy-from-env";

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:localhost|.+\.localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[::1\])$/.test(hostname);
}

async function agentFor(url: URL): Promise<Agent | undefined> {
  const proxy = isLoopback(url) ? "" : getProxyForUrl(url.href);
  if (!proxy) return undefined;
  // The address may hold a password, so no error repeats it.
  if (!URL.canParse(proxy)) throw new Error("the proxy variable does not hold a valid URL");
  if (!proxy.startsWith("socks")) return new (await import("https-proxy-agent")).HttpsProxyAgent(proxy);
  // The proxy looks the name up: behind one, the local resolver often cannot.
  return new (await import("socks-proxy-agent")).SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"));
}

export async function proxiedFetch(address: string, init: RequestInit = {}): Promise<Response> {
  const url = new URL(address);
  const options = {
    method: init.method,
    headers: Object.fromEntries(new Headers(init.headers)),
    signal: init.signal ?? undefined,
    agent: await agentFor(url),
  };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    (url.protocol === "https:" ? httpsRequest : httpRequest)(url, options, resolve).on("error", reject).end(init.body);
  });
  const headers = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const body = new Uint8Array(await buffer(reply));
  return new Response(body.length > 0 ? body : null, { status: reply.statusCode, headers });
}
