/** Opening a session: each host of the address in turn, with TLS and without, as psql does. */
import postgres from "postgres";
import type { Environment } from "../../../system/environment.ts";
import { type StewardError, systemCode } from "../../../system/errors.ts";
import { requireKeywords } from "./address.ts";
import { connectFault, isTlsFault, isUnreachable, unreachable } from "./faults.ts";
import { completed } from "./libpq/keywords.ts";
import type { Keywords } from "./libpq/syntax.ts";
import { type DatabaseTarget, targetsOf } from "./libpq/targets.ts";
import type { Encryption } from "./libpq/tls.ts";

export interface Dialling {
  /** For all hosts together. */
  patienceMs: number;
  /** The client's options that do not come from the address. */
  options: object;
  /** Ends the search, and the session that it found. */
  signal: AbortSignal;
}

export async function dial(env: Environment, dialling: Dialling): Promise<postgres.Sql> {
  const keywords = completed(requireKeywords(env), env);
  const targets = targetsOf(keywords, env);
  const end = Date.now() + dialling.patienceMs;
  const askedMs = Number(keywords.get("connect_timeout")) * 1000;
  const faults: StewardError[] = [];
  for (const [at, target] of targets.entries()) {
    // A silent host must leave time for those after it.
    const shareMs = (end - Date.now()) / (targets.length - at);
    const patienceMs = Math.max(1, askedMs > 0 ? Math.min(askedMs, shareMs) : shareMs);
    try {
      return await dialHost(target, keywords, { ...dialling, patienceMs });
    } catch (error) {
      const isOtherKind = target.kind && systemCode(error) === "CONNECTION_DESTROYED";
      faults.push(
        isOtherKind
          ? unreachable("no host is of the kind that target_session_attrs asks for")
          : connectFault(error, target.settings),
      );
    }
  }
  throw faults.find((fault) => !isUnreachable(fault)) ?? faults.at(-1);
}

async function dialHost(
  target: DatabaseTarget,
  keywords: Keywords,
  dialling: Dialling,
): Promise<postgres.Sql> {
  const errors: unknown[] = [];
  for (const ssl of target.encryptions) {
    try {
      return await openSession(target, ssl, keywords, dialling);
    } catch (error) {
      const isTurnedAway = /^28|^database_refused$/.test(systemCode(error) ?? "");
      if (!isTurnedAway && !isTlsFault(error)) throw error;
      errors.push(error);
    }
  }
  // That the server has no rule for one of the two ways says least about why the other failed.
  const isTelling = (error: unknown): boolean =>
    !["28000", "SSL_NOT_SUPPORTED"].includes(systemCode(error) ?? "");
  throw errors.find(isTelling) ?? errors.find((error) => !isTlsFault(error)) ?? errors[0];
}

async function openSession(
  { host, port, path, user, database, password, settings, kind }: DatabaseTarget,
  ssl: Encryption,
  keywords: Keywords,
  { patienceMs, options, signal }: Dialling,
): Promise<postgres.Sql> {
  if (signal.aborted) throw unreachable("the connection broke");
  const given: object = {
    ...options,
    host: [host],
    port: [port],
    path,
    user,
    database,
    password,
    ssl,
    sslnegotiation: keywords.get("sslnegotiation") ?? null,
    channel_binding: keywords.get("channel_binding") ?? "prefer",
    require_auth: keywords.get("require_auth"),
    connect_timeout: patienceMs / 1000,
    connection: settings,
    target_session_attrs: "primary",
  };
  const sql = postgres(given);
  // Set afterwards: the client has no word for "any", and without one it reads the process's own
  // variable.
  Object.assign(sql.options, { target_session_attrs: kind });
  const end = (): void => void sql.end({ timeout: 0 }).catch(() => {});
  signal.addEventListener("abort", end);
  try {
    (await sql.reserve()).release();
    return sql;
  } catch (error) {
    signal.removeEventListener("abort", end);
    end();
    throw error;
  }
}
