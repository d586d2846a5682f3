/** Where a replica's log is kept, as the file `.steward.replica` says. It names no address. */
import { StoreFolder } from "./folder.ts";
import { FILES } from "./layout.ts";

export interface GitPlace {
  home: "git";
  /** The name of one of the project's remotes. */
  remote: string;
  /** In full, such as refs/heads/handoff-steward/demo. */
  ref: string;
}

export type Place = { home: "postgres" } | GitPlace;

export function placeOf(folder: StoreFolder): Place | undefined {
  if (!folder.has(FILES.replica)) return undefined;
  const text = folder.text(FILES.replica, 4096) ?? "";
  const [, remote, ref] = /^remote: (.+?)\s+^ref: (\S+)/m.exec(text) ?? [];
  return remote && ref ? { home: "git", remote, ref } : { home: "postgres" };
}

export function markAsReplica(root: string, place: Place): void {
  const where =
    place.home === "git" ? `git.\nremote: ${place.remote}\nref: ${place.ref}` : "PostgreSQL.";
  const text = `This store is a replica: its log is kept in ${where}\n`;
  new StoreFolder(root).write(FILES.replica, text, { sync: true });
}

export function markAsLocal(root: string): void {
  const folder = new StoreFolder(root);
  folder.remove(FILES.replica);
  folder.sync();
}
