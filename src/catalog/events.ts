/**
 * `LoggedEvent` for the library's users. Their compiler sees a feature's events only if a
 * declaration file imports the file that declares them, and only bare imports are kept there.
 */
import "../document/fold.ts";
import "../gate/fold/escalations.ts";
import "../gate/fold/proposals.ts";
import "../handoff/fold.ts";
import "../review/fold.ts";
import "../settings/fold.ts";
import "../store/direct-edits.ts";
import "../team/fold.ts";

export type { LoggedEvent } from "../store/events.ts";
