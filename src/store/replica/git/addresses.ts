/** Where a remote's name leads. A log is one only if it is pushed to where it is fetched from. */
import { failure, type StewardError } from "../../../system/errors.ts";
import { GO_LOCAL } from "./faults.ts";

export interface Addresses {
  fetch: string;
  push: string[];
}

/** What is left of an address without its protocol, login and port. */
interface AddressParts {
  host: string;
  path: string;
}

export interface PushRoute {
  /** The remote's name, or one of its several addresses. */
  target: string;
  /** It is spelt otherwise, so only a fetch can show that it is the same repository. */
  isUnproven: boolean;
}

/**
 * Reads `git remote -v`. Git would take a name that it does not know for a folder, and run the
 * hooks of a repository that was shipped there.
 */
export function addressesIn(listing: string, remote: string): Addresses {
  const entries = [...listing.matchAll(/^(.+?)\t(.+) \((fetch|push)\)/gm)];
  const used = (use: string): string[] =>
    entries.flatMap(([, name, url = "", kind]) => (name === remote && kind === use ? url : []));
  const [fetch] = used("fetch");
  if (fetch) return { fetch, push: used("push") };
  throw failure(
    "remote_not_set",
    `This store is shared through the remote ${remote}, which this repository does not have.`,
    `If it was renamed, run: handoff-steward join --git REMOTE. ${GO_LOCAL}`,
  );
}

export function pushRoute({ fetch, push }: Addresses, remote: string): PushRoute {
  const from = partsOf(fetch);
  // Some hosts put a folder before the path for one protocol only.
  const isAlike = ({ path }: AddressParts): boolean =>
    `/${path}`.endsWith(`/${from.path}`) || `/${from.path}`.endsWith(`/${path}`);
  const isSame = ({ host, path }: AddressParts): boolean =>
    host === from.host && path === from.path;
  const alike = push.filter((url) => isAlike(partsOf(url)));
  const same = alike.find((url) => isSame(partsOf(url)));
  const url = same ?? alike[0];
  if (!url) throw pushesElsewhere(remote);
  return { target: push.length > 1 ? url : remote, isUnproven: !same };
}

export function pushesElsewhere(remote: string): StewardError {
  return failure(
    "remote_refused",
    `The remote ${remote} pushes to another repository than it fetches from, ` +
      "which would split the log.",
    "Give the team's repository one address, with `git remote add team URL`, and run " +
      "`handoff-steward join --git team`, or `share --git team` if it is not shared yet.",
  );
}

function partsOf(url: string): AddressParts {
  const [, host = "", path = url] =
    /^[\w+]+:\/\/(?:[^/]*@)?([^/:]*)[^/]*(.*)/.exec(url) ??
    /^(?:[^/]*@)?([^/:]+):(.*)/.exec(url) ??
    [];
  return { host: host.toLowerCase(), path: path.replace(/^\/+|(\/?\.git)?\/*$/g, "") };
}
