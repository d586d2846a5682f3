/** The one table in PostgreSQL, and every statement that touches it. */
import { runtime } from "#runtime";
import type { EventRow } from "../../log.ts";
import { type Batch, PAGE, PATIENCE_MS, type Probe, type Sent } from "../home.ts";
import type { Connection } from "./connection.ts";

/** The payload is text, not jsonb, because the chain covers its exact bytes. */
export const SCHEMA = `CREATE TABLE handoff_events (
  goal_id text NOT NULL,
  seq bigint NOT NULL,
  at text NOT NULL,
  type text NOT NULL,
  author text NOT NULL,
  payload text NOT NULL,
  payload_hash text NOT NULL,
  hash text NOT NULL,
  append_id uuid NOT NULL,
  PRIMARY KEY (goal_id, seq)
)`;

export const CHANNEL = "handoff_events";

/** A holder that is silent for this long loses the lock. */
export const HOLD_MS = 10_000;

/**
 * The TCP settings notice a holder that vanishes in the middle of a statement. A commit is synced,
 * whatever the default.
 */
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL tcp_keepalives_idle = 5; SET LOCAL tcp_keepalives_interval = 1;
  SET LOCAL tcp_keepalives_count = 5; SET LOCAL lock_timeout = '60s';
  SELECT set_config('synchronous_commit', 'on', true)
  WHERE current_setting('synchronous_commit') = 'off'`;

/** Starts a transaction and waits for the goal's lock, which is granted in order of arrival. */
export async function lock(
  connection: Connection,
  goalId: string,
  holdMs = HOLD_MS,
): Promise<void> {
  const key = BigInt(`0x${runtime.sha256(`handoff-steward ${goalId}`).slice(0, 15)}`);
  await Promise.all([
    connection.query(
      PATIENCE_MS.contact,
      `${BEGIN}; SET LOCAL idle_in_transaction_session_timeout = ${holdMs};
       SET LOCAL tcp_user_timeout = ${holdMs}`,
    ),
    connection.query(PATIENCE_MS.work, "SELECT pg_advisory_xact_lock($1::bigint)", String(key)),
  ]);
}

export async function commit(connection: Connection): Promise<void> {
  await connection.query(PATIENCE_MS.work, "COMMIT");
}

/** Looks before it creates, so that a role without CREATE can share. */
export async function ensureTable(connection: Connection): Promise<void> {
  await lock(connection, "");
  const missing = await connection.query(
    PATIENCE_MS.contact,
    "SELECT WHERE to_regclass('handoff_events') IS NULL",
  );
  if (missing.length > 0) await connection.query(PATIENCE_MS.contact, SCHEMA);
  await commit(connection);
}

export async function probe(
  connection: Connection,
  goalId: string,
  seq: number,
  patienceMs: number,
): Promise<Probe> {
  const [found] = await connection.query<Probe>(
    patienceMs,
    `SELECT (extract(epoch FROM clock_timestamp()) * 1000)::float8 AS clock,
       coalesce((SELECT max(seq) FROM handoff_events WHERE goal_id = $1), 0)::float8 AS end,
       (SELECT hash FROM handoff_events WHERE goal_id = $1 AND seq = 1) AS first_hash,
       (SELECT hash FROM handoff_events WHERE goal_id = $1 AND seq <= $2::bigint
        ORDER BY seq DESC LIMIT 1) AS common_hash`,
    goalId,
    seq,
  );
  return found as Probe;
}

/** A page of events, after the earlier ones that a redaction in it rewrote, in one snapshot. */
export function pageAfter(
  connection: Connection,
  goalId: string,
  seq: number,
): Promise<EventRow[]> {
  return connection.query<EventRow>(
    PATIENCE_MS.work,
    `WITH page AS (
       SELECT * FROM handoff_events
       WHERE goal_id = $1 AND seq > $2::bigint AND seq <= $2::bigint + ${PAGE})
     SELECT seq::float8, at, type, author, payload, payload_hash, hash FROM (
       SELECT * FROM page UNION ALL
       SELECT * FROM handoff_events WHERE goal_id = $1 AND seq <= $2::bigint AND seq = ANY (ARRAY(
         SELECT (json_array_elements(payload::json -> 'rewritten') ->> 'seq')::bigint
         FROM page WHERE type = 'text_redacted'))
     ) AS events ORDER BY 1`,
    goalId,
    seq,
  );
}

/** Returns false, and changes nothing, unless the log ends at the batch's base. */
export async function append(
  connection: Connection,
  goalId: string,
  appendId: string,
  batch: Batch,
): Promise<boolean> {
  // A role that may not redact can still write, so the update is named only when there is one.
  const rewrite = `, rewritten AS (
    UPDATE handoff_events SET payload = erased.payload
    FROM json_to_recordset($5::json) AS erased (seq bigint, payload text)
    WHERE goal_id = $1 AND handoff_events.seq = erased.seq AND EXISTS (SELECT FROM added))`;
  const erased = batch.rewritten.length > 0 ? [JSON.stringify(batch.rewritten)] : [];
  const notified = await connection.query(
    PATIENCE_MS.work,
    `WITH added AS (
       INSERT INTO handoff_events
         (goal_id, append_id, seq, at, type, author, payload, payload_hash, hash)
       SELECT $1, $2::uuid, * FROM json_to_recordset($4::json)
         AS event (seq bigint, at text, type text, author text,
           payload text, payload_hash text, hash text)
       WHERE $3 = coalesce(
         (SELECT hash FROM handoff_events WHERE goal_id = $1 ORDER BY seq DESC LIMIT 1), '')
       RETURNING seq)${erased.length > 0 ? rewrite : ""}
     SELECT pg_notify('${CHANNEL}', $1) WHERE EXISTS (SELECT FROM added)`,
    goalId,
    appendId,
    batch.base.hash,
    JSON.stringify(batch.rows),
    ...erased,
  );
  return notified.length > 0;
}

/** Ask it holding the lock: only then has the transaction that sent it surely ended. */
export async function hasLanded(
  connection: Connection,
  goalId: string,
  { append_id, seq }: Sent,
): Promise<boolean> {
  // An append that went through git, before the log moved here, is known by its first hash.
  const statement = `SELECT FROM handoff_events
    WHERE goal_id = $1 AND seq = $2::bigint AND $3::text IN (append_id::text, hash)`;
  return (
    (await connection.query(PATIENCE_MS.contact, statement, goalId, seq, append_id)).length > 0
  );
}

export async function sharedGoals(connection: Connection): Promise<string[]> {
  const statement = "SELECT goal_id FROM handoff_events WHERE seq = 1 ORDER BY 1 LIMIT 20";
  return (await connection.query<{ goal_id: string }>(PATIENCE_MS.work, statement)).map(
    ({ goal_id }) => goal_id,
  );
}
