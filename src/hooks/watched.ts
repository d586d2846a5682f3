/** The paths that show a change of the store that a call means, of its log or of its files. */
import { join } from "node:path";
import { StoreFolder } from "../store/folder.ts";
import { FILES, STORES_FOLDER } from "../store/layout.ts";
import { type Located, namedRoot } from "../store/locate.ts";
import type { Environment } from "../system/environment.ts";
import { projectFolders } from "../system/worktree.ts";

export function watchedPaths(env: Environment, located: Located, root?: string): string[] {
  const start = namedRoot(env, root) ?? env.cwd;
  const goals = projectFolders(start).flatMap((project) => {
    const stores = new StoreFolder(join(project, STORES_FOLDER));
    // The dot leads through a link.
    return [`${stores.root}/.`, ...stores.list().map((name) => stores.path(name))];
  });
  const paths = [join(start, FILES.database), ...goals];
  if (located.found !== "one") return paths;
  const folder = new StoreFolder(located.root);
  const files = folder.list().filter((name) => folder.has(name));
  return [...paths, folder.root, ...files.map((name) => folder.path(name))];
}
