/** The files that psql reads for what an address leaves out: services and passwords. */
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Environment, homeFolder, variable } from "../../../../system/environment.ts";
import { failure } from "../../../../system/errors.ts";
import { readIfFile } from "../../../../system/files.ts";
import { badAddress } from "../faults.ts";
import { type Keywords, unescaped } from "./syntax.ts";

const PASSWORD_LINE = new RegExp(`^${Array(5).fill("((?:\\\\.|[^:\\\\])*)").join(":")}`);

function linesOf(path: string): string[] {
  return (readIfFile(path) ?? "").replace(/^\uFEFF/, "").split(/\r\n?|\n/);
}

export function serviceKeywords(env: Environment, service: string): Keywords {
  const own = variable(env, "PGSERVICEFILE") ?? join(homeFolder(env), ".pg_service.conf");
  const system = variable(env, "PGSYSCONFDIR") ?? "/etc/postgresql-common";
  for (const path of [own, join(system, "pg_service.conf")]) {
    const lines = linesOf(resolve(env.cwd, path)).map((line) => line.trim());
    const start = lines.indexOf(`[${service}]`);
    if (start < 0) continue;
    const keywords: Keywords = new Map();
    for (const line of lines.slice(start + 1)) {
      if (line.startsWith("[")) break;
      if (/^([#;]|$)/.test(line)) continue;
      const [, key, value = ""] = /^(\w+)\s*=\s*(.*)$/.exec(line) ?? [];
      if (!key)
        throw badAddress(`names a service with a line that is not key=value`, `Mend ${path}.`);
      if (!keywords.has(key.toLowerCase())) keywords.set(key.toLowerCase(), value);
    }
    return keywords;
  }
  throw badAddress(`names a service that ${own} does not define`, "Correct service or PGSERVICE.");
}

/** Called only once the server has asked for a password. */
export function storedPassword(
  env: Environment,
  passfile: string | undefined,
  wanted: { hosts: string[]; port: number; database: string; user: string },
): string {
  const path = resolve(env.cwd, passfile ?? join(homeFolder(env), ".pgpass"));
  const none = (why: string, hint: string): Error =>
    failure("database_refused", `The database asks for a password, and ${why}.`, hint);
  const lines = linesOf(path).filter((line) => line && !line.startsWith("#"));
  if (lines.length > 0 && statSync(path).mode & 0o077)
    throw none(`${path} is not used, because others may read it`, `Run: chmod 600 ${path}`);
  const accepted = [wanted.hosts, [String(wanted.port)], [wanted.database], [wanted.user]];
  for (const line of lines) {
    const fields = PASSWORD_LINE.exec(line)?.slice(1) ?? [];
    const fits = (values: string[], at: number): boolean =>
      fields[at] === "*" || values.includes(unescaped(fields[at] ?? ""));
    if (accepted.every(fits)) return unescaped(fields[4] ?? "");
  }
  throw none("none is given", `Put it in the address, in PGPASSWORD or in ${path}.`);
}
