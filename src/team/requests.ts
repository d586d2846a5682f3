import { runtime } from "#runtime";
import type { Transaction } from "../store/transaction.ts";
import { badInput } from "../system/errors.ts";
import type { Requested } from "./tasks/fold.ts";

/** Creates something and returns its id, unless the same request has done so before. */
export function createOnce(
  tx: Transaction,
  input: { request_id?: string },
  create: (requested: Requested) => string,
): string {
  const { request_id } = input;
  if (!request_id) return create({});
  const digest = runtime.sha256(JSON.stringify(input));
  const query = "SELECT digest, id FROM team_requests WHERE request_id = ?";
  const first = tx.sql.get<{ digest: string; id: string }>(query, request_id);
  if (!first) return create({ request_id, digest });
  if (first.digest === digest) return first.id;
  const message = `That request id made ${first.id}, from another request.`;
  throw badInput("request_reused", message, "Give each new request an id of its own.");
}
