/** What git's failures mean to a user. */

import { failure, type StewardError } from "../../../system/errors.ts";
import { shellLine } from "../../../system/program.ts";
import { maskSecrets } from "../../../text/secrets.ts";
import { oneLine } from "../../../text/text.ts";
import { LOG_REFS } from "../../layout.ts";
import type { GitPlace } from "../../place.ts";
import type { Wording } from "../home.ts";
import { shortRef } from "./project.ts";
import type { GitOutcome } from "./run.ts";

const UNREACHABLE = "remote_unreachable";

export const GO_LOCAL =
  "If it is gone for good, make this store local: " +
  "handoff-steward export > log.jsonl && handoff-steward restore log.jsonl";

const GONE = /repository.* not found|does not appear to be a git repo|error: (404|410)/i;

const FORBIDDEN = [
  "error: 403|Permission.* denied|read.only|write access|service not enabled",
  "not allowed to (push|upload)|unable to create temporary|insufficient permission",
];

const REFUSALS: readonly (readonly [RegExp, string, string])[] = [
  [
    /could not read (Username|Password)|Authentication failed|error: 401|denied \((publickey|pass)/,
    "wants a login that git does not have, or does not accept it",
    "Give git a credential helper or an ssh agent, so that `git fetch` asks nothing. " +
      "In a terminal, `handoff-steward sync` may ask.",
  ],
  [
    /Host key verification failed|SSL certificate|certificate verif/i,
    "shows a key or certificate that git does not trust",
    "Run `git fetch` in a terminal, and settle what it says.",
  ],
  [
    new RegExp(FORBIDDEN.join("|"), "i"),
    "does not let you write",
    "Get the right to push to it, or share through a remote where you have it.",
  ],
  [
    /non-fast-forward|force.push/i,
    "does not let the branch's history be rewritten",
    "Allow forced pushes to this branch, at least for now.",
  ],
  [
    /exists; cannot create|refname conflict/,
    "has a branch whose name is in the way, as a file is in the way of a folder",
    "Choose another name with: handoff-steward share --git --ref handoff-notes",
  ],
  [
    /\[remote rejected\]/,
    "refuses a push to this branch",
    "Exempt the branch from the host's rules (a redaction needs a forced push), " +
      "or choose a name that they allow with: handoff-steward share --git --ref NAME",
  ],
];

export function wordingFor({ remote, ref }: GitPlace): Wording {
  const flags = (isUsual: boolean): string =>
    `--git${remote === "origin" ? "" : ` ${remote}`}` +
    (isUsual ? "" : ` --ref ${shellLine([shortRef(ref)])}`);
  return {
    code: "remote",
    name: `branch ${shortRef(ref)} of ${remote}`,
    share: `handoff-steward share ${flags(ref.startsWith(LOG_REFS))}`,
    join: (goalId) => `handoff-steward join ${goalId} ${flags(ref === LOG_REFS + goalId)}`,
    whyEmpty: "it was deleted, the remote is another, or `share` was interrupted",
    whyShort: "it was rewound",
    goElsewhere: "Name another branch with `share --git --ref NAME`",
    mendDamage: "Put the branch right from the sound replica that has most events with",
    mendAbsence: `Check the network, and that \`git fetch ${remote}\` works.`,
  };
}

export function unreachable({ remote }: GitPlace, why: string, isGone = false): StewardError {
  return failure(
    UNREACHABLE,
    `The remote ${remote} cannot be reached: ${why}.`,
    isGone
      ? `Check its address, and that \`git fetch ${remote}\` works. ${GO_LOCAL}`
      : `Check the network, and that \`git fetch ${remote}\` works.`,
  );
}

export const SILENT = "it does not answer";

export function remoteFault(place: GitPlace, outcome: GitOutcome): StewardError {
  if (outcome.timedOut) return unreachable(place, SILENT);
  const said = `${outcome.said}\n${outcome.output}`;
  const [, what, hint] = REFUSALS.find(([words]) => words.test(said)) ?? [];
  if (!what || !hint) return unreachable(place, gistOf(said), GONE.test(said));
  return failure("remote_refused", `The remote ${place.remote} ${what}: ${gistOf(said)}.`, hint);
}

export function cacheFault(folder: string, { said, timedOut }: GitOutcome): StewardError {
  return failure(
    "remote_cache",
    `git failed in ${folder}: ${timedOut ? "it took too long" : gistOf(said)}.`,
    "That folder is only a cache. Check the disk, delete it, and run the command again.",
  );
}

/** Git's reason, less its progress and any URL, which may hold a password. */
function gistOf(said: string): string {
  const noise = /^(remote: )?(\w+ (objects|deltas)|Delta comp|Total \d|To |Done|hint:|\s*$)/;
  const lines = said
    .split(/[\r\n]+/)
    .filter((line) => !noise.test(line))
    .map((line) => line.replace(/^(fatal|error|remote): |^!\t\S+\t/, "").trim());
  const gist = lines
    .slice(0, 2)
    .join("; ")
    .replace(/'?\b\w+:\/\/\S+/g, "its address");
  return oneLine(maskSecrets(gist, []), 240).replace(/\.$/, "") || "git gave no reason";
}
