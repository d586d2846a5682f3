/** A clone's remotes, read from git's own files, because starting git is slow. */
import { join } from "node:path";
import { isFile, readIfFile } from "./files.ts";
import { unlessUnreadable } from "./refs.ts";
import { gitFoldersOf } from "./worktree.ts";

export interface ConfiguredRemote {
  name: string;
  /** Its refspecs, as pairs of the remote's refs and the clone's. Each may hold one `*`. */
  fetches: [source: string, destination: string][];
}

/** A name that is safe to show in a command, and that git cannot take for an option. */
const REMOTE_NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._/@+-]{0,99}$/u;

/** `origin` comes first. */
export function remotesOf(top: string): ConfiguredRemote[] {
  const config = unlessUnreadable(() => readIfFile(join(gitFoldersOf(top).shared, "config"))) ?? "";
  const remotes = new Map<string, ConfiguredRemote["fetches"]>();
  for (const section of config.split(/^[ \t]*\[/m)) {
    const name = /^remote[ \t]+"(.*?)"\]/i.exec(section)?.[1];
    if (!name || !REMOTE_NAME.test(name)) continue;
    const fetches = remotes.get(name) ?? [];
    for (const [, from = "", to = ""] of section.matchAll(
      /^[ \t]*fetch[ \t]*=[ \t]*"?\+?([^\s:]+):([^\s"]+)/gim,
    ))
      fetches.push([from, to]);
    remotes.set(name, fetches);
  }
  return [...remotes]
    .map(([name, fetches]) => ({ name, fetches }))
    .sort((one, other) => Number(other.name === "origin") - Number(one.name === "origin"));
}

/** Where a plain `git fetch` puts all of the remote's refs under `prefix`, if it brings them. */
export function trackedUnder({ fetches }: ConfiguredRemote, prefix: string): string | undefined {
  const [source, destination] =
    fetches.find(([from]) => from.endsWith("*") && prefix.startsWith(from.slice(0, -1))) ?? [];
  if (!source || !destination?.startsWith("refs/") || destination.includes("..")) return undefined;
  return destination.slice(0, -1) + prefix.slice(source.length - 1);
}

export function isShallow(top: string): boolean {
  return unlessUnreadable(() => isFile(join(gitFoldersOf(top).shared, "shallow"))) ?? false;
}
