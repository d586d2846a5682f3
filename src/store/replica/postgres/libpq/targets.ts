/** The servers that an address names, each with all that it takes to connect there. */
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../../../system/environment.ts";
import { badAddress } from "../faults.ts";
import { serverSettings } from "./keywords.ts";
import type { Keywords } from "./syntax.ts";
import { type Encryption, encryptionsFor } from "./tls.ts";
import { storedPassword } from "./user-files.ts";

const DEFAULT_PORT = "5432";
/** Where builds of libpq look when no host is named. */
const SOCKET_FOLDERS = ["/var/run/postgresql", "/run/postgresql", "/tmp"];

export interface DatabaseTarget {
  /** A name or an IP address. */
  host: string;
  port: number;
  /** The socket, which is used in place of the host. */
  path: string | undefined;
  user: string;
  database: string;
  password: () => string;
  encryptions: Encryption[];
  settings: Record<string, string>;
  /** The kind of server that will do, as in target_session_attrs. Nothing for any. */
  kind: string | undefined;
}

/** In the order in which they are tried. */
export function targetsOf(keywords: Keywords, env: Environment): DatabaseTarget[] {
  const list = (keyword: string): string[] => keywords.get(keyword)?.split(",") ?? [];
  const [names, numbers, ports] = [list("host"), list("hostaddr"), list("port")];
  const length = Math.max(names.length, numbers.length, 1);
  if (ports.length > 1 && ports.length !== length)
    throw badAddress("has more or fewer ports than hosts", "Give one port, or one for each host.");
  const user = keywords.get("user") ?? userInfo().username;
  const database = keywords.get("dbname") ?? user;
  const targets = Array.from({ length }, (_, at): Omit<DatabaseTarget, "kind"> => {
    const port = Number(ports[ports.length > 1 ? at : 0] || DEFAULT_PORT);
    if (!Number.isInteger(port) || port < 1 || port > 65_535)
      throw badAddress("has a port that is not a number from 1 to 65535", "Correct it.");
    const socketIn = (folder: string): string => join(folder, `.s.PGSQL.${port}`);
    const name =
      names[at] ||
      numbers[at] ||
      (SOCKET_FOLDERS.find((folder) => existsSync(socketIn(folder))) ?? "/tmp");
    const path = name.startsWith("/") && !numbers[at] ? socketIn(name) : undefined;
    const wanted = { hosts: path ? [name, "localhost"] : [name], port, database, user };
    return {
      host: path ? "localhost" : numbers[at] || name,
      port,
      path,
      user,
      database,
      password: () =>
        keywords.get("password") ?? storedPassword(env, keywords.get("passfile"), wanted),
      encryptions: path ? [false] : encryptionsFor(name, keywords, env),
      settings: serverSettings(keywords),
    };
  });
  const kind = keywords.get("target_session_attrs");
  const passes =
    kind === "prefer-standby" ? ["standby", undefined] : [kind === "any" ? undefined : kind];
  return passes.flatMap((kind) => targets.map((target) => ({ ...target, kind })));
}
