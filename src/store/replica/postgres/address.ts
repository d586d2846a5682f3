/**
 * Where the database is. The address holds a password, so it comes from the user alone and appears
 * in no output.
 */
import { join } from "node:path";
import { configFolder, type Environment, variable } from "../../../system/environment.ts";
import { badInput } from "../../../system/errors.ts";
import { readIfFile } from "../../../system/files.ts";
import { type Keywords, keywordsIn } from "./libpq/syntax.ts";

export function addressPath(env: Environment): string {
  return join(configFolder(env), "database-url");
}

/** A sandbox may forbid the file, which is the same as having none. */
function savedAddress(env: Environment): string | undefined {
  try {
    return readIfFile(addressPath(env))?.trim() || undefined;
  } catch {
    return undefined;
  }
}

export function hasAddress(env: Environment): boolean {
  return (variable(env, "HANDOFF_DATABASE_URL") ?? savedAddress(env)) !== undefined;
}

export function requireKeywords(env: Environment): Keywords {
  const fromVariable = variable(env, "HANDOFF_DATABASE_URL");
  const given = fromVariable ?? savedAddress(env);
  const hint =
    `Put a URL such as postgres://USER:PASSWORD@HOST/DATABASE in ${addressPath(env)}, ` +
    "or in HANDOFF_DATABASE_URL.";
  if (!given) throw badInput("database_not_set", "No database address is set for this user.", hint);
  // People paste the line from their shell profile as often as the URL alone.
  const lines = given
    .split(/[\r\n]+/)
    .flatMap((line) => (/^\s*(#|$)/.test(line) ? [] : line.trim()));
  const address = lines
    .join("\n")
    .replace(/^(?:export\s+)?\w*DATABASE_URL\s*=\s*/, "")
    .replace(/^(["'])(.*)\1$/, "$2");
  const keywords = keywordsIn(address);
  if (keywords) return keywords;
  throw badInput(
    "database_bad_address",
    `${fromVariable ? "HANDOFF_DATABASE_URL" : addressPath(env)} ` +
      "is not one PostgreSQL URL or key=value string, in UTF-8.",
    `${hint} In a password, write / as %2F, and & as %26.`,
  );
}
