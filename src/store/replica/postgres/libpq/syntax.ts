/** libpq's two ways to write an address: a URL, and `key=value` pairs. */

/** By libpq's keywords. Several hosts, or ports, are joined by commas. */
export type Keywords = Map<string, string>;

/** The password ends at the last `@` before the path, since people leave one in it unescaped. */
const URL_PARTS =
  /^postgres(?:ql)?:\/\/(?:([^/@]*(?:@[^/?@]*)*)@)?([^/?@\s]*)(?:\/([^?]*))?(?:\?(.*))?$/i;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:]*))(?::(\d*))?$/;
const PAIR = /(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|(?!')((?:\\.|[^\s\\])*))\s*/gy;

/** Nothing if the text is neither. */
export function keywordsIn(address: string): Keywords | undefined {
  return /^\w+\s*=/.test(address) ? fromPairs(address) : fromUrl(address);
}

export function unescaped(text: string): string {
  return text.replace(/\\(.)/g, "$1");
}

function fromPairs(text: string): Keywords | undefined {
  const pairs = [...text.matchAll(PAIR)];
  if (pairs.map(([whole]) => whole).join("") !== text) return undefined;
  return new Map(pairs.map(([, key = "", quoted, bare = ""]) => [key, unescaped(quoted ?? bare)]));
}

function fromUrl(url: string): Keywords | undefined {
  const parts = url.includes("\n") ? null : URL_PARTS.exec(url);
  if (!parts) return undefined;
  const [, login, authority = "", path = "", query = ""] = parts;
  const hosts = authority.split(",").map((host) => HOST_AND_PORT.exec(host));
  // With a bare slash in the password, the role's name would pass for the host.
  if (hosts.includes(null) || (login === undefined && path.includes("@"))) return undefined;
  const [user = "", ...password] = (login ?? "").split(":");
  const named = Object.entries({
    user,
    password: password.join(":"),
    host: hosts.map((host) => host?.[1] ?? host?.[2]).join(","),
    port: hosts.map((host) => host?.[3]).join(","),
    dbname: path,
  }).filter(([, value]) => value !== "");
  const keywords: Keywords = new Map(named.map(([key, value]) => [key, decoded(value)]));
  for (const pair of query.split("&").filter(Boolean)) {
    const [, key, value = ""] = /^([\w.%-]+)=(.*)$/.exec(pair) ?? [];
    if (!key) return undefined;
    // To libpq a plus is a plus, but `-c+name` can only come from a form encoder.
    const spaced = key === "options" && value.startsWith("-c+");
    keywords.set(decoded(key), decoded(spaced ? value.replaceAll("+", " ") : value));
  }
  return keywords;
}

/** A percent sign that begins no escape is itself. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
