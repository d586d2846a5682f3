/** Telling people of the writes that wait in `unsent/`, since nothing sends them by itself. */
import { count } from "../text/text.ts";
import { FILES } from "./layout.ts";
import type { Store } from "./store.ts";

const MOST_NAMED = 3;

/** Oldest first. Only a name of our own making counts, because it is shown to agents. */
export function keptWrites({ folder }: Store): string[] {
  const kept = folder.list(FILES.unsent).flatMap((name) => {
    const id = /^([0-9a-f]{12})\.json$/.exec(name)?.[1];
    const stats = id && folder.stat(`${FILES.unsent}/${name}`);
    return stats ? { id, at: stats.mtimeMs } : [];
  });
  return kept.sort((one, other) => one.at - other.at).map(({ id }) => id);
}

export function keptNotice(ids: readonly string[]): string {
  const named = ids.slice(0, MOST_NAMED).join(", ") + (ids.length > MOST_NAMED ? ", …" : "");
  const kept = count(ids.length, "write is", "writes are");
  return `${kept} kept here, unsent to the shared database (${named}).`;
}
