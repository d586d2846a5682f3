/** A real PostgreSQL on loopback, with its own data folder. */
import { execFileSync, spawnSync } from "node:child_process";
import {
  appendFileSync,
  chownSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./ports.ts";
import { lacks } from "./tools.ts";

const DEBIAN = "/usr/lib/postgresql";
const versions = existsSync(DEBIAN)
  ? readdirSync(DEBIAN).sort((one, other) => Number(other) - Number(one))
  : [];
const folders = [
  ...versions.map((version) => join(DEBIAN, version, "bin")),
  ...(process.env.PATH ?? "").split(":"),
];

/** The folder of the server's programs, if they are installed. */
export const POSTGRES_BIN = folders.find((folder) =>
  ["initdb", "pg_ctl", "psql"].every((name) => existsSync(join(folder, name))),
);

export const lacksPostgres = () => lacks("PostgreSQL (initdb, pg_ctl, psql)", POSTGRES_BIN);

export const PASSWORD = "pass-word-4-tests";

/** PostgreSQL refuses to run as root. */
const NOBODY = 65534;
const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

export class Postgres {
  readonly folder = mkdtempSync(join(tmpdir(), "steward-postgres-"));
  readonly data = join(this.folder, "data");
  private databases = 0;

  private constructor(readonly port: number) {}

  static create(): Postgres {
    const server = new Postgres(freePort());
    server.own(server.folder);
    const passwordFile = server.save("password", PASSWORD);
    const options = [
      "--username=overseer",
      `--pwfile=${passwordFile}`,
      "--auth=scram-sha-256",
      "--encoding=UTF8",
      "--locale=C",
      "--no-sync",
    ];
    server.program("initdb", ...options, "-D", server.data);
    server.configure(
      `port = ${server.port}`,
      "listen_addresses = '127.0.0.1'",
      "unix_socket_directories = ''",
      "shared_buffers = 32MB",
    );
    server.start();
    return server;
  }

  /** Writes a file that the server can read. */
  save(name: string, content: string): string {
    const path = join(this.folder, name);
    writeFileSync(path, content, { mode: 0o600 });
    this.own(path);
    return path;
  }

  /** The settings count from the next start. */
  configure(...settings: string[]): void {
    appendFileSync(join(this.data, "postgresql.conf"), `${settings.join("\n")}\n`);
  }

  start(): void {
    this.program("pg_ctl", "-D", this.data, "-l", join(this.folder, "log"), "-w", "start");
  }

  /**
   * `immediate` is a crash: every process quits at once, and the next start recovers from the
   * write-ahead log.
   */
  stop(mode: "fast" | "immediate" = "fast"): void {
    if (this.isRunning()) this.program("pg_ctl", "-D", this.data, "-m", mode, "-w", "stop");
  }

  isRunning(): boolean {
    return existsSync(join(this.data, "postmaster.pid"));
  }

  url(database: string, { user = "overseer", port = this.port } = {}): string {
    return `postgres://${user}:${PASSWORD}@127.0.0.1:${port}/${database}`;
  }

  /** Returns the name of a new, empty database. */
  newDatabase(options = ""): string {
    const name = `teamdb_${++this.databases}`;
    this.sql("postgres", `CREATE DATABASE ${name} ${options}`);
    return name;
  }

  sql(database: string, script: string): string {
    const flags = [
      "--no-psqlrc",
      "--quiet",
      "--tuples-only",
      "--no-align",
      "--set=ON_ERROR_STOP=1",
    ];
    const options = { input: script, encoding: "utf8", env: {}, maxBuffer: 1 << 28 } as const;
    return execFileSync(
      join(POSTGRES_BIN ?? "", "psql"),
      [...flags, this.url(database)],
      options,
    ).trim();
  }

  remove(): void {
    this.stop("immediate");
    rmSync(this.folder, { recursive: true, force: true });
  }

  private own(path: string): void {
    if (owner) chownSync(path, owner.uid, owner.gid);
  }

  private program(name: string, ...args: string[]): void {
    const command = [join(POSTGRES_BIN ?? "", name), ...args];
    const unprivileged = owner
      ? ["setpriv", `--reuid=${owner.uid}`, `--regid=${owner.gid}`, "--clear-groups"]
      : [];
    const [program = "", ...rest] = [...unprivileged, ...command];
    const { status, stderr } = spawnSync(program, rest, {
      cwd: this.folder,
      env: { PATH: "/usr/bin:/bin" },
      encoding: "utf8",
    });
    if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
  }
}
