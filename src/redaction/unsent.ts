/** Writes that wait to be sent again, and would bring a redacted text back with them. */
import { plain } from "../document/entry.ts";
import type { LocalStore } from "../store/features.ts";
import { FILES } from "../store/layout.ts";
import { saveReceipt } from "../store/receipts.ts";
import {
  dropUnsent,
  isOwnUnsent,
  QUOTES_REDACTED,
  saveUnsent,
  type Unsent,
  unsentName,
  unsentSchema,
} from "../store/replica/unsent.ts";
import type { Sql } from "../store/sql.ts";
import { isRecord } from "../text/json.ts";
import { ERASED } from "../text/secrets.ts";
import type { Erasure } from "./erasure.ts";

/** The fields of an input that say what it is about, and those that must stay for it to be sent. */
const NAMING = ["id", "target", "text", "content", "title"];
const STRUCTURE = ["id", "target", "section", "operation", "request_id"];

/** A shorter line may stand in an unrelated write, and is not cut from there. */
const SHORTEST_QUOTE = 12;

/** Returns the kept writes that quote the text among words of their own. */
export function sweepUnsent(sql: Sql, store: LocalStore, erasures: readonly Erasure[]): string[] {
  return store.folder.list(FILES.unsent).flatMap((file) => {
    const id = file.replace(/\.json$/, "");
    const path = store.folder.path(`${FILES.unsent}/${file}`);
    const text = store.folder.text(`${FILES.unsent}/${file}`) ?? "";
    const unsent = unsentSchema.safeParse(parsed(text), { jitless: true }).data;
    const holds = (left: string): boolean => erasures.some(({ passages }) => passages.areIn(left));
    if (!unsent || !store.folder.has(unsentName(id))) return holds(text) ? path : [];
    const wasErased = hasLandedAndIsErased(sql, unsent);
    if (wasErased && !["submit", "import"].includes(unsent.operation)) {
      dropUnsent(store, id);
      return [];
    }
    const left = erasures.reduce(withoutCopies, { ...unsent });
    const said = [JSON.stringify(left.input), ...left.files.map(([, content]) => content)];
    if (left.kept && isEmptied(left) && !isEmptied(unsent)) {
      const outcome = { live: [], held: [], rejected: [], erased: true };
      saveReceipt(store, id, { attempt_id: left.attempt_id, author: left.author, outcome });
      dropUnsent(store, id);
      return [];
    }
    // Nobody reads a queued write before it goes, so one that may hold the text waits for a person.
    if (left.kept && !wasErased && said.some(holds)) left.failed = QUOTES_REDACTED;
    const isChanged = JSON.stringify(left) !== JSON.stringify(unsent);
    if (isChanged)
      saveUnsent(store, id, `${JSON.stringify(left, null, 2)}\n`, isOwnUnsent(store, text));
    return said.some(holds) || (wasErased && !isChanged) ? path : [];
  });
}

function isEmptied({ input: { text, title, content } }: Unsent): boolean {
  return [text, title, content, isRecord(content) && content.text].includes(ERASED);
}

/** It was saved although its sender never heard so, and the words never reached this replica. */
function hasLandedAndIsErased(sql: Sql, { attempt_id }: Unsent): boolean {
  const query = `SELECT 1 FROM events AS redaction,
      json_each(redaction.payload, '$.rewritten') AS item, events AS erased
    WHERE redaction.type = 'text_redacted' AND erased.seq = item.value ->> 'seq'
      AND instr(erased.payload ->> 'request_id', ?)`;
  return attempt_id !== "" && sql.value(query, attempt_id) !== undefined;
}

/** A write is a copy if it is about the target, or says exactly what the target said. */
function withoutCopies(unsent: Unsent, { trace, texts, passages }: Erasure): Unsent {
  const marksCopy = (value: unknown): boolean =>
    typeof value === "string" && (trace.whole.has(value) || texts.has(plain(value)));
  const clear = (value: unknown, isCopy: boolean): unknown => {
    if (typeof value === "string") {
      // What waits for a git remote goes by itself, and would bring a quote back unseen.
      if (!isCopy) return unsent.kept ? passages.eraseFrom(value, SHORTEST_QUOTE) : value;
      return texts.has(plain(value)) ? ERASED : passages.eraseFrom(value);
    }
    if (Array.isArray(value)) return value.map((item) => clear(item, isCopy));
    if (!isRecord(value)) return value;
    const inCopy = isCopy || NAMING.some((name) => marksCopy(value[name]));
    return Object.fromEntries(
      Object.entries(value).map(([name, inner]) => [
        name,
        STRUCTURE.includes(name) ? inner : clear(inner, inCopy),
      ]),
    );
  };
  const clearJson = (text: string): string => {
    const value = parsed(text);
    const left = JSON.stringify(clear(value, false));
    return left === JSON.stringify(value) ? text : left;
  };
  const clearFile = (text: string): string => {
    if (texts.has(plain(text))) return ERASED;
    return parsed(text) ? clearJson(text) : text.split("\n").map(clearJson).join("\n");
  };
  return {
    ...unsent,
    input: clear(unsent.input, false) as Unsent["input"],
    files: unsent.files.map(([name, text]) => [name, clearFile(text)]),
  };
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
