/** Which parameters an address may have, and where those that it leaves out come from. */
import { type Environment, variable } from "../../../../system/environment.ts";
import { badAddress } from "../faults.ts";
import type { Keywords } from "./syntax.ts";
import { serviceKeywords } from "./user-files.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

/** Each has a variable: PG, and its name in capitals without underscores. */
const REGULAR = words(`host hostaddr port user password passfile options sslmode sslrootcert sslcert
  sslkey sslcertmode sslcrl sslcrldir sslsni sslnegotiation ssl_min_protocol_version requiressl
  ssl_max_protocol_version channel_binding require_auth target_session_attrs gssencmode
  requirepeer`);

const VARIABLES: readonly (readonly [keyword: string, variable: string])[] = [
  ...REGULAR.map((name) => [name, `PG${name.replaceAll("_", "").toUpperCase()}`] as const),
  ["dbname", "PGDATABASE"],
  ["application_name", "PGAPPNAME"],
  ["connect_timeout", "PGCONNECT_TIMEOUT"],
  ["user", "PGUSERNAME"],
  ["ssl", "PGSSL"],
];

/** They tune a client's pool, sockets or encoding, which are ours to set. */
const IGNORED = words(`keepalives keepalives_idle keepalives_interval keepalives_count gsslib
  tcp_user_timeout client_encoding fallback_application_name sslcompression krbsrvname
  gssdelegation load_balance_hosts min_protocol_version max_protocol_version sslkeylogfile
  pgbouncer connection_limit pool_timeout socket_timeout statement_cache_size
  max_connection_lifetime max_idle_connection_lifetime supa uselibpqcompat
  max min idle_timeout max_lifetime max_pipeline backoff keep_alive prepare debug fetch_types
  queue_timeout query_timeout cancel_timeout`);

const KNOWN = new Set([
  ...VARIABLES.map(([keyword]) => keyword),
  ...IGNORED,
  ...words("service sslpassword replication schema sslaccept sslidentity"),
]);

const TLS_VERSIONS = words("TLSv1 TLSv1.1 TLSv1.2 TLSv1.3");

/** The values that can be honoured. To ignore another would drop a check that the user wants. */
const CHOICES: Readonly<Record<string, readonly string[]>> = {
  sslmode: words("disable allow prefer require verify-ca verify-full"),
  sslaccept: words("strict accept_invalid_certs"),
  sslcertmode: words("disable allow"),
  sslnegotiation: words("postgres direct"),
  ssl_min_protocol_version: TLS_VERSIONS,
  ssl_max_protocol_version: TLS_VERSIONS,
  channel_binding: words("disable prefer require"),
  target_session_attrs: words("any read-write read-only primary standby prefer-standby"),
  gssencmode: words("disable prefer"),
  replication: words("0 false off no"),
  requirepeer: [],
  sslcrldir: [],
  sslidentity: [],
};

/** Other clients' words for a mode. */
const MODES = new Map([
  ["true", "require"],
  ["1", "require"],
  ["no-verify", "require"],
  ["false", "disable"],
  ["0", "disable"],
]);

/** The address wins over its service, and that over the variables. */
export function completed(given: Keywords, env: Environment): Keywords {
  const service = given.get("service") ?? variable(env, "PGSERVICE");
  const fromVariables: Keywords = new Map();
  for (const [keyword, name] of VARIABLES) {
    // A password may begin with a space or a dollar sign.
    const value = keyword === "password" ? env.variables[name] : variable(env, name);
    if (value && !fromVariables.has(keyword)) fromVariables.set(keyword, value);
  }
  const layers = [fromVariables, ...(service ? [serviceKeywords(env, service)] : []), given];
  const all: Keywords = new Map(layers.flatMap((layer) => [...withMode(layer)]));
  for (const [keyword, value] of all) if (value === "") all.delete(keyword);
  // Who names an authority in the address does not mean plain text when the check fails.
  if (!all.has("sslmode") && given.get("sslrootcert") && given.get("sslrootcert") !== "system")
    all.set("sslmode", "require");
  for (const [keyword, choices] of Object.entries(CHOICES)) {
    const value = all.get(keyword);
    if (value === undefined || choices.includes(value)) continue;
    throw choices.length > 0
      ? badAddress(`has a value of ${keyword} that cannot be used`, `Use: ${choices.join(", ")}.`)
      : badAddress(`has ${keyword}, which is not supported`, "Leave it out.");
  }
  return all;
}

function withMode(layer: Keywords): Keywords {
  const mode =
    layer.get("sslmode") ??
    layer.get("ssl") ??
    (layer.get("requiressl") === "1" ? "require" : undefined);
  return mode ? new Map([...layer, ["sslmode", MODES.get(mode) ?? mode]]) : layer;
}

/** What the server is told at the start. Any other parameter is taken for one of its settings. */
export function serverSettings(keywords: Keywords): Record<string, string> {
  const schema = keywords.get("schema") ?? "public";
  const passed = [...keywords].filter(
    ([name]) => !KNOWN.has(name) || name === "options" || name === "application_name",
  );
  return {
    application_name: "handoff-steward",
    // Prisma's default is left unsaid, because poolers refuse a search_path.
    ...(schema !== "public" && { search_path: `"${schema.replaceAll('"', '""')}"` }),
    ...Object.fromEntries(passed),
  };
}
