/**
 * What the database's errors mean to a user. Their own words name the host, the role or the
 * database, so none is passed on.
 */
import { badInput, failure, messageOf, StewardError, systemCode } from "../../../system/errors.ts";

const UNREACHABLE = "database_unreachable";
const CHECK = "Check the connection with: handoff-steward doctor";

const TLS_FAULT = /CERT|TLS|SSL|CRL|^UNABLE_TO_|^INVALID_(CA|PURPOSE)$|^EPROTO$/;

const WHY_UNREACHABLE: readonly (readonly [RegExp, string])[] = [
  [/^ECONNREFUSED$/, "nothing listens at its address"],
  [/^(ENOTFOUND|EAI_\w+|ESERVFAIL)$/, "its host name does not resolve"],
  [/^(EACCES|EPERM)$/, "this process may not use the network"],
  [/TIMEOUT$|^ETIMEDOUT$/, "it does not answer"],
  [/^57P0\d$/, "it is starting or shutting down"],
  [/^53300$/, "it has no connection to spare"],
  [/^(CONNECTION_\w+|ECONNRESET|EPIPE|25P03|08\w{3})$/, "the connection broke"],
  [/^(E\w+UNREACH|ENETDOWN|EHOSTDOWN|EADDRNOTAVAIL)$/, "there is no route to it"],
  [/^ENOENT$/, "the socket that its address names is missing"],
];

const REFUSALS: readonly (readonly [RegExp, string, string])[] = [
  [
    /^28\w{3}$|^SASL|^AUTH/,
    "does not accept the role, its password or this way of connecting",
    "Check the role, the password and sslmode, and whether the server wants a client certificate.",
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
  [/^CHANNEL_BINDING/, "offers no channel binding", "Check channel_binding and sslmode."],
  [/BAD_DECRYPT|KEY_VALUES/, "cannot be shown the client's key", "Check sslkey and sslpassword."],
  [
    TLS_FAULT,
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

export function isTlsFault(error: unknown): boolean {
  return TLS_FAULT.test(systemCode(error) ?? "");
}

/** Names a parameter, and never its value. */
export function badAddress(problem: string, hint: string): StewardError {
  return badInput("database_bad_address", `The database's address ${problem}.`, hint);
}

/** A server, or a pooler before it, that rejects one of the settings sent to it says which. */
export function connectFault(error: unknown, settings: Record<string, string>): StewardError {
  const code = systemCode(error) ?? "";
  if (!/^(42704|42601|42602|22023|55P02|08P01)$/.test(code)) return databaseFault(error);
  const said = messageOf(error).split(/[^\w.-]+/);
  const inOptions = settings.options?.match(/\w[\w.]*(?==)/g) ?? [];
  const name =
    [...inOptions, ...Object.keys(settings)].find((sent) => said.includes(sent)) ??
    (settings.options && code === "42601" ? "options" : undefined);
  if (!name) return databaseFault(error);
  const what = code === "42704" ? "know the parameter" : "accept the parameter";
  return failure(
    "database_refused",
    `The database does not ${what} ${name} (${code}).`,
    "Correct or remove it, among the URL's options or in PGOPTIONS.",
  );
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
