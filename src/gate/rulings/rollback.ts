import { difference } from "../../document/difference.ts";
import { contentOf } from "../../document/entry.ts";
import type { Placed, Retired } from "../../document/fold.ts";
import { currentVersion, entriesAt, findVersion, metaOf } from "../../document/queries.ts";
import type { Transaction } from "../../store/transaction.ts";
import { appendVersion } from "../commit.ts";

export interface RolledBack {
  version: number;
  doc_hash: string;
  /** The version that the document now equals. */
  to: number;
  restored: string[];
  removed: string[];
}

/**
 * Appends a version that restores the document alone, under the original ids. Nothing leaves the
 * log.
 */
export function rollBack(tx: Transaction, typed: string | number): RolledBack {
  const { sql } = tx;
  const to = findVersion(sql, typed);
  const { added, changed, removed } = difference(
    entriesAt(sql, currentVersion(sql)),
    entriesAt(sql, to),
  );
  const put = [...added, ...changed.map(({ after }) => after)].map((entry): Placed => {
    const { id, author_ref, ruled_by, supersedes } = entry;
    return { id, ...contentOf(entry), author_ref, ruled_by, supersedes };
  });
  const retire = removed.map(({ id }): Retired => ({ id, status: "removed" }));
  appendVersion(tx, { put, retire }, { rollback_to: to });
  const { version, doc_hash } = metaOf(sql);
  return {
    version,
    doc_hash,
    to,
    restored: put.map(({ id }) => id),
    removed: retire.map(({ id }) => id),
  };
}
