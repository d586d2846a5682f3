/** Prints what a runtime's SQLite driver does in the cases that the store depends on. */
import { writeFileSync } from "node:fs";
import { runtime } from "#runtime";

function codeOf(attempt: () => unknown) {
  try {
    return attempt();
  } catch (error) {
    return (runtime.sqliteCode(error) ?? 0) & 0xff;
  }
}

const [one, other] = [runtime.openSqlite("probe.db"), runtime.openSqlite("probe.db")];
one.exec("CREATE TABLE t (x); BEGIN EXCLUSIVE");
writeFileSync("text.db", "not a database ".repeat(100));
console.log(
  JSON.stringify({
    row: one
      .prepare("SELECT ? AS text, ? AS large, ? ->> 'a' AS json")
      .get("缓存", 9 * 2 ** 40, '{"a":null}'),
    busy: [
      codeOf(() => other.exec("BEGIN IMMEDIATE")),
      codeOf(() => other.prepare("SELECT * FROM t").all()),
    ],
    full: codeOf(() =>
      one.exec("PRAGMA max_page_count = 2; INSERT INTO t VALUES (zeroblob(99999))"),
    ),
    readOnly: codeOf(() => one.exec("PRAGMA query_only = ON; INSERT INTO t VALUES (1)")),
    cannotOpen: codeOf(() => runtime.openSqlite("no/such/folder.db")),
    notADatabase: codeOf(() => runtime.openSqlite("text.db").exec("SELECT * FROM sqlite_schema")),
    hash: runtime.sha256("abc").slice(0, 8),
  }),
);
