/**
 * Connections to PostgreSQL. Every wait is bounded, and a connection that broke is never resumed
 * behind our back.
 */
import type postgres from "postgres";
import type { Environment } from "../../../system/environment.ts";
import { dial } from "./dial.ts";
import { databaseFault, isUnreachable, unreachable } from "./faults.ts";

/** A kept connection that fails within this time had died before, as when the machine slept. */
const AT_ONCE_MS = 1000;

/** A connection that is kept between jobs closes after this long. */
const IDLE_SECONDS = 60;

const TEXT_TYPE = 25;

export class Connection {
  closed = false;
  /** Told of each notification on the channels that this connection listens to. */
  onNotify: (payload: string) => void = () => {};
  private readonly session: Promise<postgres.Sql>;
  private readonly closing = new AbortController();

  constructor(
    env: Environment,
    connectMs: number,
    private readonly deadline: number,
    idleSeconds: number,
  ) {
    const options = {
      max: 1,
      // Poolers in transaction mode keep no prepared statements.
      prepare: false,
      fetch_types: false,
      unref_sockets: true,
      max_lifetime: null,
      keep_alive: 10,
      idle_timeout: idleSeconds,
      onnotice: () => {},
      onnotify: (_channel: string, payload: string) => this.onNotify(payload),
      onclose: () => this.close(),
    };
    const { signal } = this.closing;
    this.session = dial(env, { patienceMs: this.within(connectMs), options, signal });
    // Each query reports the failure.
    this.session.catch(() => {});
  }

  /**
   * Values travel as text parameters, whose type needs no round trip to learn. So a statement
   * reaches the server whole, and a client that stops is always "idle in transaction", which the
   * server times out.
   */
  async query<Row>(
    patienceMs: number,
    statement: string,
    ...values: (string | number)[]
  ): Promise<Row[]> {
    if (this.closed) throw unreachable("the connection broke");
    let timer: ReturnType<typeof setTimeout> | undefined;
    const silence = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(unreachable("it does not answer")), this.within(patienceMs));
    });
    try {
      const answer = this.session.then((sql) => {
        const parameters = values.map((value) => sql.typed(String(value), TEXT_TYPE));
        return sql.unsafe<Row[]>(statement, parameters).execute();
      });
      return await Promise.race([answer, silence]);
    } catch (error) {
      throw databaseFault(error);
    } finally {
      clearTimeout(timer);
    }
  }

  /** The server rolls back whatever is open, and frees its lock. */
  close(): void {
    if (this.closed) return;
    this.closed = true;
    this.closing.abort();
  }

  private within(patienceMs: number): number {
    return Math.max(1, Math.min(patienceMs, this.deadline - Date.now()));
  }
}

/** Lends out connections, and keeps one between jobs. */
export class Link {
  private readonly connections = new Set<Connection>();
  private idle: Connection | undefined;

  constructor(
    private readonly env: Environment,
    /** No wait lasts beyond this moment. */
    readonly deadline = Number.POSITIVE_INFINITY,
  ) {}

  /** With `idleSeconds` 0 it stays open however long nothing is asked. */
  open(connectMs: number, idleSeconds = IDLE_SECONDS): Connection {
    for (const connection of this.connections)
      if (connection.closed) this.connections.delete(connection);
    const connection = new Connection(this.env, connectMs, this.deadline, idleSeconds);
    this.connections.add(connection);
    return connection;
  }

  /**
   * A job must bear being run again. One that fails may have left a transaction open, so its
   * connection is closed.
   */
  async use<Result>(
    connectMs: number,
    job: (connection: Connection) => Promise<Result>,
  ): Promise<Result> {
    const kept = this.idle?.closed ? undefined : this.idle;
    const connection = kept ?? this.open(connectMs);
    const started = Date.now();
    this.idle = undefined;
    try {
      const result = await job(connection);
      this.keep(connection);
      return result;
    } catch (error) {
      connection.close();
      const diedWhileIdle = kept && isUnreachable(error) && Date.now() - started < AT_ONCE_MS;
      if (diedWhileIdle) return this.use(connectMs, job);
      throw error;
    }
  }

  close(): void {
    for (const connection of this.connections) connection.close();
  }

  private keep(connection: Connection): void {
    this.idle?.close();
    this.idle = connection;
  }
}
