/** A direct edit is logged as the whole file, so it copies every entry that the file showed. */
import { eraseChallenges } from "../document/challenge.ts";
import { sectionOf } from "../document/sections.ts";
import { findEscalation } from "../gate/fold/escalations.ts";
import { findProposal } from "../gate/fold/proposals.ts";
import type { EventOf, LoggedEvent } from "../store/events.ts";
import { mentionsOf } from "../store/ids.ts";
import { FILES } from "../store/layout.ts";
import type { Sql } from "../store/sql.ts";
import { ERASED } from "../text/secrets.ts";
import { decode } from "../text/text.ts";
import type { Passages } from "./passages.ts";
import type { Trace } from "./trace.ts";

type Edit = EventOf<"external_write_detected">;

/** An entry of handoff.md: its bullet, and the indented lines below it. */
const BLOCK = /^( ?[-*+] (?:\*\*|__)([A-Z]-\d+)(?:\*\*|__)).*(?:\r?\n[ \t]{2,}\S.*)*/gm;

export class KeptEdits {
  /** The hashes of the edits that could not be read, of whose words the log has no other copy. */
  private readonly unread: Set<string>;
  /** Edits that the target is a notice about, by hash, or came from, by `seq`. */
  private readonly own = new Set<string | number>();
  /** Between these events a file may have shown the target. */
  private readonly from: number = Infinity;
  private readonly to: number;

  constructor(
    sql: Sql,
    private readonly trace: Trace,
    private readonly passages: Passages,
    hasWords: boolean,
  ) {
    const hashIn = (matter = ""): string => matter.replace("external:", "");
    const query = "SELECT matter FROM escalations WHERE reason = 'external_unreadable'";
    this.unread = new Set(sql.column<string>(query).map(hashIn));
    for (const id of [...trace.whole, ...trace.partly.keys()]) {
      const request = findProposal(sql, id)?.proposal.request_id ?? "";
      const [, seq] = /^external:(\d+):/.exec(request) ?? [];
      if (seq && trace.whole.has(id)) this.own.add(Number(seq));
      const notice = findEscalation(sql, id)?.escalation;
      if (notice?.reason === "external_unreadable") this.own.add(hashIn(notice.matter));
      if (sectionOf(id))
        this.from = Math.min(this.from, id === "goal" ? 0 : (mentionsOf(sql, id)[0] ?? 0));
    }
    // Release 0.1.0 left short texts in these files, and redacting again must reach them.
    const redacted = `SELECT max(seq) FROM events WHERE type = 'text_redacted'
      AND payload ->> 'target' IN (SELECT value FROM json_each(?))`;
    this.to = hasWords
      ? Infinity
      : (sql.value<number>(redacted, JSON.stringify([...trace.whole])) ?? 0);
  }

  /** Changes the event in place, and says whether it did. */
  eraseFrom(event: LoggedEvent): boolean {
    if (event.type !== "external_write_detected") return false;
    const text = textOf(event);
    const left = this.leftOf(event, text);
    if (left === text) return false;
    Object.assign(event, { bytes: left, encoding: "utf-8" });
    return true;
  }

  private leftOf({ seq, sha256, file }: Edit, text: string | undefined): string | undefined {
    if (this.own.has(sha256)) return ERASED;
    const isSettings = file === FILES.config;
    const showed = this.own.has(seq) || (!isSettings && this.from < seq && seq < this.to);
    if (text === undefined) return showed ? ERASED : text;
    const { whole, partly } = this.trace;
    const unchallenged = eraseChallenges(text, (from) => whole.has(from) || partly.has(from));
    // All that a readable edit asked for is in its proposals, so nothing is lost with its bytes.
    if (!isSettings && !this.unread.has(sha256))
      return showed || this.passages.areIn(text) ? ERASED : unchallenged;
    const withoutBlocks = unchallenged.replace(BLOCK, (block, bullet, id) =>
      whole.has(id) ? `${bullet} ${ERASED}` : block,
    );
    return this.passages.eraseFrom(withoutBlocks);
  }
}

function textOf({ bytes, encoding, file }: Edit): string | undefined {
  try {
    return encoding === "utf-8" ? bytes : decode(Buffer.from(bytes, encoding), file);
  } catch {
    return undefined;
  }
}
