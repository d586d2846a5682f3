/** Each address is given to the real psql and to us, and must lead to the same session. */
import { expect, test } from "bun:test";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Link } from "../../src/store/replica/postgres/connection.ts";
import { PASSWORD, POSTGRES_BIN } from "../support/postgres.ts";
import { Sandbox } from "../support/sandbox.ts";
import { withPostgres } from "./team.ts";

const SESSION = `SELECT concat_ws(' ', CASE WHEN inet_client_addr() IS NULL THEN 'socket'
  WHEN ssl THEN 'tls' ELSE 'plain' END, current_user, current_database(),
  nullif(current_setting('search_path'), '"$user", public')) AS session
  FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;

const RULES = `local all all scram-sha-256
hostssl all holder 127.0.0.1/32 cert
hostssl secure all 127.0.0.1/32 scram-sha-256
hostnossl open all 127.0.0.1/32 scram-sha-256
host postgres all 127.0.0.1/32 scram-sha-256
`;

function makeCertificates(folder: string) {
  const openssl = (line: string) =>
    execFileSync("openssl", line.split(" "), { cwd: folder, stdio: "pipe" });
  const make = (name: string, more = "") =>
    openssl(
      `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name}.crt${more}`,
    );
  const signed = " -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE";
  make("ca");
  make("stranger");
  make("server", `${signed} -addext subjectAltName=DNS:localhost`);
  make("holder", signed);
  openssl("pkey -in holder.key -aes256 -passout pass:sesame -out locked.key");
  writeFileSync(join(folder, "index"), "");
  writeFileSync(join(folder, "ca.cnf"), "[ca]\ndefault_ca=own\n[own]\ndatabase=index\n");
  const authority = "ca -config ca.cnf -cert ca.crt -keyfile ca.key -md sha256";
  openssl(`${authority} -gencrl -crldays 2 -out empty.crl`);
  openssl(`${authority} -revoke server.crt`);
  openssl(`${authority} -gencrl -crldays 2 -out revoked.crl`);
}

const LOGIN = `postgres://overseer:${PASSWORD}`;
const AT = `${LOGIN}@localhost:<port>`;
const BARE = "postgres://overseer@localhost:<port>/secure";
const HOLDER = "postgres://holder@localhost:<port>/secure";
const TLS = "tls overseer secure";
const EITHER = "tls overseer postgres";
const PGPASS = `# mine\r\nother:*:*:*:no\r\nlocalhost:<port>:*:overseer:${PASSWORD}\r\n`;

/** An address; the session, or our words where both fail; variables, and files in HOME. */
const AS_PSQL = [
  [`${AT}/secure`, TLS],
  [`${AT}/postgres`, EITHER],
  [`${AT}/open`, "plain overseer open"],
  [`${AT}/secure?sslmode=allow`, TLS],
  [`${AT}/postgres?sslmode=allow`, "plain overseer postgres"],
  [`${AT}/secure?sslmode=disable`, /sslmode/],
  [`${AT}/open?sslmode=require`, /sslmode/],
  [`${AT}/open?ssl=true`, /sslmode/],
  [`${AT}/open`, /sslmode/, { PGSSLMODE: "require" }],
  [`${AT}/secure?sslmode=require`, TLS, { PGSSLMODE: "disable" }],
  [`${AT}/secure?sslmode=required`, /value of sslmode/],
  [`${AT}/secure?sslmode=verify-full`, /TLS/],
  [`${AT}/secure?sslmode=verify-ca`, /TLS/],
  [`${AT}/secure?sslmode=verify-full&sslrootcert=<certs>/ca.crt`, TLS],
  [`${AT}/secure?sslmode=verify-full&sslrootcert=gone.crt`, /sslrootcert file, which is missing/],
  [`${AT}/secure?sslmode=require&sslrootcert=gone.crt`, TLS],
  [`${AT}/secure?sslmode=require&sslrootcert=<certs>/stranger.crt`, /TLS/],
  [`${AT}/secure?sslmode=verify-full`, TLS, { PGSSLROOTCERT: "<certs>/ca.crt" }],
  [`${AT}/secure?sslmode=verify-full`, TLS, { "~/.postgresql/root.crt": "@ca.crt" }],
  [`${AT}/secure?sslmode=require`, /TLS/, { "~/.postgresql/root.crt": "@stranger.crt" }],
  [`${AT}/secure`, /TLS/, { "~/.postgresql/root.crt": "@stranger.crt" }],
  [`${AT}/postgres`, "plain overseer postgres", { "~/.postgresql/root.crt": "@stranger.crt" }],
  [`${LOGIN}@127.0.0.1:<port>/secure?sslmode=verify-ca&sslrootcert=<certs>/ca.crt`, TLS],
  [`${LOGIN}@127.0.0.1:<port>/secure?sslmode=verify-full&sslrootcert=<certs>/ca.crt`, /TLS/],
  [`${AT}/secure?hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert=<certs>/ca.crt`, TLS],
  [`${AT}/secure?sslmode=verify-ca&sslrootcert=<certs>/ca.crt&sslcrl=<certs>/empty.crl`, TLS],
  [`${AT}/secure?sslmode=verify-ca&sslrootcert=<certs>/ca.crt&sslcrl=<certs>/revoked.crl`, /TLS/],
  [`${AT}/secure?sslmode=require&channel_binding=require&ssl_min_protocol_version=TLSv1.3`, TLS],
  [`${AT}/open?channel_binding=require`, /channel binding/],
  [HOLDER, /client certificate/],
  [`${HOLDER}?sslcert=<certs>/holder.crt&sslkey=<certs>/holder.key`, "tls holder secure"],
  [`${HOLDER}?sslcert=<certs>/holder.crt`, /without its key/],
  [
    `${HOLDER}?sslcert=<certs>/holder.crt&sslkey=<certs>/locked.key&sslpassword=sesame`,
    "tls holder secure",
  ],
  [`${HOLDER}?sslcert=<certs>/holder.crt&sslkey=<certs>/locked.key&sslpassword=no`, /sslpassword/],
  [
    HOLDER,
    "tls holder secure",
    {
      "~/.postgresql/postgresql.crt": "@holder.crt",
      "~/.postgresql/postgresql.key": "@holder.key",
    },
  ],
  [BARE, /none is given/],
  [`${BARE}?password=wrong`, /28P01/],
  [BARE, TLS, { PGPASSWORD: PASSWORD }],
  [BARE, TLS, { "~/.pgpass": PGPASS }],
  [`${BARE}?passfile=<home>/words`, TLS, { "~/words": PGPASS }],
  [BARE, /chmod 600/, { "~/readable": PGPASS, PGPASSFILE: "<home>/readable" }],
  [`${LOGIN}@`, TLS, { PGHOST: "localhost", PGPORT: "<port>", PGDATABASE: "secure" }],
  [`${LOGIN}@/secure?host=<socket>&port=<port>&sslmode=require`, "socket overseer secure"],
  [`${LOGIN}@<escaped>:<port>/secure`, "socket overseer secure"],
  [
    "host=<socket> port=<port> user=overseer dbname=open",
    "socket overseer open",
    { "~/.pgpass": `<socket>:*:*:*:${PASSWORD}` },
  ],
  [`host=localhost port = <port> dbname='secure' user=overseer password=${PASSWORD}`, TLS],
  [
    "service=team dbname=secure",
    TLS,
    {
      "~/.pg_service.conf": `[other]\nuser=no\n[team]\nhost=localhost\nport=<port>\nuser=overseer\ndbname=open\npassword=${PASSWORD}\n`,
    },
  ],
  ["service=team host=<socket>", /service/, { PGSYSCONFDIR: "<home>" }],
  [`${LOGIN}@/secure?host=<certs>,localhost&port=<port>`, TLS],
  [`${LOGIN}@localhost:<silent>,localhost:<port>/secure?connect_timeout=2`, TLS],
  [`${AT}/secure?target_session_attrs=any`, TLS],
  [`${AT}/secure?target_session_attrs=read-write`, TLS],
  [`${AT}/secure?target_session_attrs=prefer-standby`, TLS],
  [`${AT}/secure?target_session_attrs=standby`, /target_session_attrs/],
  [`${AT}/secure?options=-c%20search_path%3Dteam`, `${TLS} team`],
  [`${AT}/secure`, `${TLS} team`, { PGOPTIONS: "-c search_path=team" }],
  [`${AT}/secure?options=-c%20serch_path%3Dteam`, /parameter serch_path/],
  [`${AT}/secure?keepalives=1&keepalives_idle=30&gssencmode=disable&connect_timeout=0`, TLS],
  [`${AT}/secure?client_encoding=LATIN1&fallback_application_name=x&sslsni=0`, TLS],
  [`${AT}/secure?gssencmode=require`, /gssencmode/],
  [`${AT}/secure?sslmod=require`, /parameter sslmod /],
];

/** psql answers these otherwise. */
const OURS = [
  [`${AT}/secure?pgbouncer=true&schema=public&connection_limit=1&pool_timeout=0`, TLS],
  [`${AT}/secure?schema=Team`, `${TLS} "Team"`],
  [`${AT}/secure?sslaccept=strict&sslcert=<certs>/ca.crt`, TLS],
  [`${AT}/secure?sslaccept=strict`, /TLS/],
  [`${AT}/secure?search_path=team&statement_timeout=9000`, `${TLS} team`],
  [`${AT}/postgres?sslrootcert=<certs>/stranger.crt`, /TLS/],
  [
    "service=team sslmode=verify-full",
    TLS,
    {
      "~/.pg_service.conf": "\uFEFF[team]\rHOST = localhost\rport=<port>\ruser=overseer\r",
      "~/.pgpass": PGPASS.replaceAll("\n", ""),
      PGDATABASE: "secure",
      PGSSLROOTCERT: "<certs>/ca.crt",
    },
  ],
  [
    `${AT}/secure?service=team`,
    /not key=value/,
    { "~/.pg_service.conf": "[team]\nsslmode: require" },
  ],
  [`${AT}/secure?requirepeer=postgres`, /requirepeer, which is not supported/],
];

withPostgres("addresses", (server) => {
  let places: Record<string, string>;

  function prepare() {
    const [pg, certs] = [server(), new Sandbox().folder];
    makeCertificates(certs);
    pg.sql("postgres", "CREATE DATABASE secure; CREATE DATABASE open; CREATE ROLE holder LOGIN");
    const served = (name: string) => pg.save(name, readFileSync(join(certs, name), "utf8"));
    pg.configure(
      "ssl = on",
      `ssl_key_file = '${served("server.key")}'`,
      `ssl_cert_file = '${served("server.crt")}'`,
      `ssl_ca_file = '${served("ca.crt")}'`,
      `hba_file = '${pg.save("rules", RULES)}'`,
      `unix_socket_directories = '${pg.folder}'`,
    );
    pg.stop();
    pg.start();
    const silent = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
    silent.unref();
    const [socket, escaped] = [pg.folder, encodeURIComponent(pg.folder)];
    return { certs, socket, escaped, port: `${pg.port}`, silent: `${silent.port}` };
  }

  function machineWith(address: string, setting: Record<string, string>) {
    places ??= prepare();
    const machine = new Sandbox();
    const filled = (text: string) =>
      text.startsWith("@")
        ? readFileSync(join(places.certs, text.slice(1)), "utf8")
        : text.replace(/<(\w+)>/g, (_, name) => places[name] ?? machine.home);
    for (const [name, value] of Object.entries({ ...setting, HANDOFF_DATABASE_URL: address })) {
      if (!name.startsWith("~/")) {
        machine.env[name] = filled(value);
        continue;
      }
      const path = join(machine.home, name.slice(2));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, filled(value));
      chmodSync(path, name === "~/readable" ? 0o644 : 0o600);
    }
    return machine;
  }

  async function expectSession(machine: Sandbox, expected: string | RegExp) {
    const link = new Link(machine.environment);
    const outcome = await link
      .use(10_000, (connection) => connection.query(10_000, SESSION))
      .then(
        ([row]) => row.session,
        (error) => `${error.message} ${error.hint}`,
      );
    link.close();
    if (typeof expected === "string") expect(outcome).toBe(expected);
    else expect(outcome).toMatch(expected);
    expect(outcome).not.toContain(PASSWORD);
  }

  for (const [address, expected, setting = {}] of AS_PSQL) {
    test(`as in psql: ${address} ${Object.keys(setting)}`, async () => {
      const machine = machineWith(address, setting);
      const psql = spawnSync(
        join(POSTGRES_BIN, "psql"),
        ["-XAtw", "-c", SESSION, machine.env.HANDOFF_DATABASE_URL],
        { env: machine.env, cwd: machine.project, encoding: "utf8" },
      );
      expect(psql.stdout.trim()).toBe(typeof expected === "string" ? expected : "");
      await expectSession(machine, expected);
    });
  }

  for (const [address, expected, setting = {}] of OURS)
    test(`unlike psql: ${address}`, () => expectSession(machineWith(address, setting), expected));
});
