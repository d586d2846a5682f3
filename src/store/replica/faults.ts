/**
 * What the database's errors mean to a user. Their own words name the host, the role or the
 * database, so none is passed on.
 */
import { failure, StewardError, systemCode } from "../../system/errors.ts";

const UNREACHABLE = "database_unreachable";
const CHECK = "Check the connection with: handoff-steward doctor";

const WHY_UNREACHABLE: readonly (readonly [RegExp, string])[] = [
  [/^ECONNREFUSED$/, "nothing listens at its address"],
  [/^(ENOTFOUND|EAI_\w+|ESERVFAIL)$/, "its host name does not resolve"],
  [/^(EACCES|EPERM)$/, "this process may not use the network"],
  [/TIMEOUT$|^ETIMEDOUT$/, "it does not answer"],
  [/^57P0\d$/, "it is starting or shutting down"],
  [/^53300$/, "it has no connection to spare"],
  [/^(CONNECTION_\w+|ECONNRESET|EPIPE|25P03|08\w{3})$/, "the connection broke"],
  [/^(E\w+UNREACH|ENETDOWN|EHOSTDOWN|EADDRNOTAVAIL)$/, "there is no route to it"],
  [/^ENOENT$/, "a socket or certificate file that its address names is missing"],
];

const REFUSALS: readonly (readonly [RegExp, string, string])[] = [
  [
    /^28\w{3}$|^SASL|^AUTH/,
    "does not accept the role, its password or this way of connecting",
    "Check the URL, and whether the server wants ?sslmode=verify-full.",
  ],
  [/^3D000$/, "server has no database of that name", "Create it, or correct the URL."],
  [
    /^(42501|3F000)$/,
    "role lacks a privilege",
    "It needs SELECT, INSERT and UPDATE (payload) on handoff_events, " +
      "and CREATE on the schema for the first `share`.",
  ],
  [/^25006$/, "is read-only", "Point the URL at the primary server."],
  [/^(55P03|57014)$/, "kept this command waiting for too long", "Run it again."],
  [/^53100$/, "server's disk is full", "Free some space there."],
  [/^22(P05|021)$/, "cannot hold this text", "Use a database whose encoding is UTF8."],
  [
    /CERT|TLS|SSL|^UNABLE_TO_/,
    "offers no TLS connection that the URL's sslmode accepts",
    "Check sslmode, the host name and sslrootcert in the URL.",
  ],
];

export function unreachable(why: string): StewardError {
  return failure(UNREACHABLE, `The database cannot be reached: ${why}.`, CHECK);
}

export function isUnreachable(error: unknown): error is StewardError {
  return error instanceof StewardError && error.code === UNREACHABLE;
}

export function databaseFault(error: unknown): StewardError {
  if (error instanceof StewardError) return error;
  const code = systemCode(error) ?? "no code";
  if (code === "42P01") {
    return failure(
      "database_empty",
      "The database holds no shared store.",
      "Check the address, or publish one with: handoff-steward share",
    );
  }
  const why = WHY_UNREACHABLE.find(([codes]) => codes.test(code))?.[1];
  if (why) return unreachable(why);
  const [, what = "failed", hint = "Check the URL's options, and the server's log."] =
    REFUSALS.find(([codes]) => codes.test(code)) ?? [];
  return failure("database_refused", `The database ${what} (${code}).`, hint);
}
