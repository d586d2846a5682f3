/** What each sslmode means, and the certificates that go with it. */
import { isIP } from "node:net";
import { join, resolve } from "node:path";
import type { ConnectionOptions, PeerCertificate, SecureVersion } from "node:tls";
import { checkServerIdentity } from "node:tls";
import { type Environment, homeFolder } from "../../../../system/environment.ts";
import { readIfFile } from "../../../../system/files.ts";
import { badAddress } from "../faults.ts";
import type { Keywords } from "./syntax.ts";

/** `prefer` takes what the server offers, unchecked, on one connection. */
export type Encryption = false | "prefer" | ConnectionOptions;

/** The ways to connect to a host, in the order in which psql tries them. */
export function encryptionsFor(host: string, keywords: Keywords, env: Environment): Encryption[] {
  const strict = keywords.get("sslrootcert") === "system" || keywords.get("sslaccept") === "strict";
  const asked = keywords.get("sslmode");
  if (asked === "disable") return [false];
  const mode = strict ? "verify-full" : (asked ?? "prefer");
  const files = certificates(keywords, env, mode.startsWith("verify"));
  // The system's authorities vouch for anybody's server, so with them the name is always checked.
  const checksName = mode === "verify-full" || (mode === "verify-ca" && !files.ca);
  const minVersion = keywords.get("ssl_min_protocol_version") as SecureVersion | undefined;
  const maxVersion = keywords.get("ssl_max_protocol_version") as SecureVersion | undefined;
  const tls: ConnectionOptions = {
    ...files,
    ...(minVersion && { minVersion }),
    ...(maxVersion && { maxVersion }),
    servername: isIP(host) || keywords.get("sslsni") === "0" ? undefined : host,
    rejectUnauthorized: checksName || files.ca !== undefined,
    checkServerIdentity: (_, certificate) => (checksName ? mismatch(host, certificate) : undefined),
  };
  if (mode === "allow") return [false, tls];
  if (mode !== "prefer") return [tls];
  const isPlain = !(files.ca || files.cert || minVersion || maxVersion || keywords.has("hostaddr"));
  return [isPlain ? "prefer" : tls, false];
}

/** Unlike a browser, libpq takes an IP address from the common name if no other is listed. */
function mismatch(host: string, certificate: PeerCertificate): Error | undefined {
  const listsAddress = certificate.subjectaltname?.includes("IP Address:");
  if (isIP(host) && !listsAddress && certificate.subject?.CN === host) return undefined;
  return checkServerIdentity(host, certificate);
}

function certificates(keywords: Keywords, env: Environment, verifies: boolean): ConnectionOptions {
  const read = (keyword: string, usual: string): string | undefined => {
    const path = keywords.get(keyword) ?? join(homeFolder(env), ".postgresql", usual);
    let text: string | undefined;
    try {
      text = readIfFile(resolve(env.cwd, path));
    } catch {
      throw badAddress(`needs the ${keyword} file, which cannot be read`, "Check its permissions.");
    }
    if (text === undefined || text.includes("-----BEGIN "))
      return text?.trimStart().replace(/\r\n?/g, "\n");
    throw badAddress(`needs the ${keyword} file, which is not PEM`, "Convert it with openssl.");
  };
  // Beside Prisma's sslaccept, sslcert is the authority.
  const isPrisma = keywords.has("sslaccept") && keywords.has("sslcert") && !keywords.has("sslkey");
  const authority = isPrisma ? "sslcert" : "sslrootcert";
  const isSystem = keywords.get(authority) === "system";
  const isUnchecked = keywords.get("sslaccept") === "accept_invalid_certs" && !verifies;
  const ca = isSystem || isUnchecked ? undefined : read(authority, "root.crt");
  if (verifies && !ca && !isSystem && keywords.has(authority))
    throw badAddress(`needs the ${authority} file, which is missing`, "Give its full path.");
  const crl = ca && read("sslcrl", "root.crl");
  const isAnonymous = isPrisma || keywords.get("sslcertmode") === "disable";
  const cert = isAnonymous ? undefined : read("sslcert", "postgresql.crt");
  const key = cert && read("sslkey", "postgresql.key");
  if (cert && !key) {
    const hint = "Give sslkey. If sslcert is the server's authority, call it sslrootcert.";
    throw badAddress("has a client certificate without its key", hint);
  }
  const passphrase = keywords.get("sslpassword");
  if (key?.includes("ENCRYPTED") && !passphrase)
    throw badAddress("has a client key that is encrypted", "Give sslpassword.");
  return { ...(ca && { ca }), ...(crl && { crl }), ...(cert && { cert, key, passphrase }) };
}
