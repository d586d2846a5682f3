/** Telling people of the writes that wait in `unsent/`. */
import { count } from "../text/text.ts";
import { FILES } from "./layout.ts";
import type { Store } from "./store.ts";

const MOST_NAMED = 3;

/** Oldest first. */
export function keptIds({ folder }: Store): string[] {
  const kept = folder.list(FILES.unsent).flatMap((name) => {
    const id = /^(\w+)\.json$/.exec(name)?.[1];
    const stats = id && folder.stat(`${FILES.unsent}/${name}`);
    return stats ? { id, at: stats.mtimeMs } : [];
  });
  return kept.sort((one, other) => one.at - other.at).map(({ id }) => id);
}

/** Only a name of our own making is shown to agents, since a file's name can be a sentence. */
export function keptWrites(store: Store): string[] {
  return keptIds(store).filter((id) => /^[0-9a-f]{12}$/.test(id));
}

export function keptNotice(ids: readonly string[], isOnGit = false): string {
  const named = ids.slice(0, MOST_NAMED).join(", ") + (ids.length > MOST_NAMED ? ", …" : "");
  const kept = count(ids.length, "write is", "writes are");
  const home = isOnGit ? "git remote" : "shared database";
  return `${kept} kept here, unsent to the ${home} (${named}).`;
}
