/** The homes that a shared log can have, behind one face, so that one test holds them all. */
import { afterEach, describe, test } from "bun:test";
import { BRANCH, GIT_PASSWORD, GitRemote } from "../../support/git-remote.ts";
import { PASSWORD, type Postgres } from "../../support/postgres.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { Relay } from "../relay.ts";
import { machine, withPostgres } from "../team.ts";

/** One machine's way to the home. A git remote has one line for all its clones. */
interface Line {
  set(state: "open" | "broken" | "silent"): Promise<void>;
  /** How much has been sent over it. */
  traffic(): number;
}

abstract class Home {
  /** What messages call it, and the first word of its error codes. */
  abstract readonly noun: "database" | "remote";
  abstract readonly password: string;
  /** What `share` and `join` need to be told, as flags and as the library's input. */
  abstract readonly flags: string[];
  abstract readonly input: object;
  /** How many events `init` adds for this home alone. */
  abstract readonly ownEvents: number;

  abstract machine(env?: object): Sandbox;
  abstract line(one: Sandbox): Promise<Line>;
  /** Whether the words can be had from the home, also from its history. */
  abstract holds(words: string): boolean;
  abstract events(): number;
  /** Returns a function that puts the home back to this moment. */
  abstract backUp(): () => void;
  abstract close(): Promise<void>;

  get share() {
    return ["share", ...this.flags];
  }

  join(goal = "demo") {
    return ["join", goal, ...this.flags];
  }

  code(fault: string) {
    return `${this.noun}_${fault}`;
  }

  /** Starts a store whose every read will ask the home. */
  async init(one: Sandbox) {
    await one.init();
    if (this.noun === "remote") await one.ok(["config", "set", "fetch_seconds", "0"]);
  }

  /** The first machine shares a new store, and the others join it. */
  async team(size: number, env = {}) {
    const machines = Array.from({ length: size }, (_, index) =>
      this.machine({ HANDOFF_AUTHOR: `machine-${index}`, ...env }),
    );
    await this.init(machines[0]);
    await machines[0].ok(this.share);
    await Promise.all(machines.slice(1).map((one) => one.ok(this.join())));
    return machines;
  }
}

class DatabaseHome extends Home {
  readonly noun = "database";
  readonly password = PASSWORD;
  readonly flags = [];
  readonly input = {};
  readonly ownEvents = 0;
  private readonly database: string;
  private readonly relays: Relay[] = [];

  constructor(private readonly server: Postgres) {
    super();
    this.database = server.newDatabase();
  }

  sql(script: string) {
    return this.server.sql(this.database, script);
  }

  machine(env = {}) {
    return machine(this.server.url(this.database), env);
  }

  async line(one: Sandbox): Promise<Line> {
    const relay = new Relay(this.server.port);
    this.relays.push(relay);
    one.env.HANDOFF_DATABASE_URL = this.server.url(this.database, { port: await relay.open() });
    let [pieces, broken] = [0, false];
    relay.fateOf = (sent) => {
      pieces++;
      return broken && sent.includes("handoff_events") ? "lose the request" : "pass";
    };
    const set = async (state: string) => {
      broken = state === "broken";
      relay.state = state === "silent" ? "silent" : "open";
    };
    return { set, traffic: () => pieces };
  }

  holds(words: string) {
    return this.sql(`SELECT count(*) FROM handoff_events WHERE payload LIKE '%${words}%'`) !== "0";
  }

  events() {
    return Number(this.sql("SELECT count(*) FROM handoff_events"));
  }

  backUp() {
    const { server, database } = this;
    server.sql("postgres", `CREATE DATABASE ${database}_backup TEMPLATE ${database}`);
    return () => {
      server.sql("postgres", `DROP DATABASE ${database} WITH (FORCE)`);
      server.sql("postgres", `CREATE DATABASE ${database} TEMPLATE ${database}_backup`);
    };
  }

  async close() {
    for (const relay of this.relays) relay[Symbol.dispose]();
  }
}

class GitHome extends Home {
  readonly noun = "remote";
  readonly password = GIT_PASSWORD;
  readonly flags = ["--git"];
  readonly input = { git: true };
  readonly ownEvents = 1;

  constructor(private readonly remote: GitRemote) {
    super();
  }

  machine(env = {}) {
    return this.remote.clone(env);
  }

  async line(): Promise<Line> {
    const modes = { open: "up", broken: "down", silent: "hanging" } as const;
    const before = this.remote.requests().length;
    return {
      set: (state) => this.remote.set(modes[state]),
      traffic: () => this.remote.requests().length - before,
    };
  }

  holds(words: string) {
    return this.remote.git(["log", "--all", "--text", "--format=%H", `-S${words}`]) !== "";
  }

  events() {
    return this.remote.events().length;
  }

  backUp() {
    const tip = this.remote.git(["rev-parse", BRANCH]);
    return () => void this.remote.git(["update-ref", BRANCH, tip]);
  }

  close() {
    return this.remote.stop();
  }
}

export type AnyHome = DatabaseHome | GitHome;
type Over = "path" | "http";
type Promised = (
  title: string,
  body: (home: AnyHome) => Promise<void>,
  options?: { over?: Over[]; timeout?: number },
) => void;

/** For the promises on which the rest depend. */
export const CENTRAL = { over: ["path", "http"] as Over[] };
/** For a test that needs a line which can be watched or go silent. */
export const NETWORKED = { over: ["http"] as Over[] };

/**
 * Each test runs in a new database and with a new git remote, which is reached by its path unless
 * the test's options say otherwise.
 */
export function inEachHome(name: string, body: (promise: Promised) => void) {
  const register = (create: () => Promise<AnyHome>, way?: Over) => {
    let home: AnyHome | undefined;
    afterEach(() => home?.close());
    body((title, run, { over = ["path"], timeout } = {}) => {
      if (way && !over.includes(way)) return;
      const inNewHome = async () => {
        home = await create();
        await run(home);
      };
      test(title, inNewHome, timeout);
    });
  };
  withPostgres(`${name}, in PostgreSQL`, (server) =>
    register(async () => new DatabaseHome(server())),
  );
  for (const way of ["path", "http"] as const) {
    describe(`${name}, in git by ${way}`, () =>
      register(async () => new GitHome(await GitRemote.create(way)), way));
  }
}
