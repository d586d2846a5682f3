/** A `.handoff` or a goal's folder that is a link: the user may make one, a repository may not. */
import { basename, dirname, join } from "node:path";
import type { Environment } from "../system/environment.ts";
import { failure } from "../system/errors.ts";
import { isWithin, linkTarget, realPath } from "../system/paths.ts";
import { oneLine } from "../text/text.ts";
import { StoreFolder } from "./folder.ts";
import { isStore, STORES_FOLDER } from "./layout.ts";

/** Returns the path of a `.handoff` or of a goal in it, unless a stranger's link leads it away. */
export function refuseForeignLinks(env: Environment, path: string): string {
  const stores = [path, dirname(path)].find((folder) => basename(folder) === STORES_FOLDER);
  if (!stores) return path;
  for (const link of new Set([stores, path])) {
    if (linkTarget(link) === undefined) continue;
    const target = realPath(link);
    if (isWithin(join(realPath(dirname(stores)), STORES_FOLDER), target)) continue;
    // Where git cannot tell, the link may lead to stores, but nothing new is made through it.
    if (!(isTracked(env, link) ?? !holdsStores(target))) continue;
    throw failure(
      "unsafe_store",
      `${oneLine(link, 400)} is a link to ${oneLine(target, 400)}, and may have come with the ` +
        "project, so it is not followed.",
      "Remove the link. If you do mean that place, name the store there with --root.",
    );
  }
  return path;
}

function holdsStores(folder: string): boolean {
  return ["", ...new StoreFolder(folder).list()].some((goal) => isStore(join(folder, goal)));
}

function isTracked(env: Environment, link: string): boolean | undefined {
  // Loaded here, since few commands meet a link.
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const own = Object.entries(env.variables).filter(([name]) => !name.startsWith("GIT_"));
  const settings = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"];
  const { status, stdout } = spawnSync(
    "git",
    [...settings, "ls-files", "--", `:(literal,icase)${basename(link)}`],
    { cwd: dirname(link), env: Object.fromEntries(own), timeout: 5000 },
  );
  return status === 0 ? stdout.length > 0 : undefined;
}
