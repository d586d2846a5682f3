/** What a write finds at the paths that it cites. `review` compares the files with that later. */
import { isAbsolute, join, relative } from "node:path";
import type { Proposal, Sighting } from "../../document/proposal.ts";
import type { Environment } from "../../system/environment.ts";
import { isWithin, realPath } from "../../system/paths.ts";
import { worktreeTops } from "../../system/worktree.ts";
import { oneLine } from "../../text/text.ts";
import { citedPath, insideProject, isPlainlyPath, stateOf, statOf } from "./citation.ts";
import { cloneMark, type ProjectPlace } from "./project.ts";

export function sightingsOf(project: ProjectPlace, { section, content }: Proposal): Sighting[] {
  const clone = cloneMark(project);
  const folders = [...new Set([relative(project.top, project.folder), ""])];
  return (content.evidence ?? []).flatMap((evidence, item): Sighting | [] => {
    const cited = citedPath(evidence);
    if (!cited) return [];
    const typed = isAbsolute(cited) ? fromTop([project.top], cited) : cited;
    if (!typed) return [];
    for (const folder of isAbsolute(cited) ? [""] : folders) {
      const path = insideProject(folder, typed);
      if (!path || !statOf(join(project.top, path))) continue;
      const file = section === "evidence_log" ? stateOf(project.top, path) : undefined;
      return { item, clone, found: true, folder: folder || undefined, file };
    }
    return isPlainlyPath(cited) ? { item, clone, found: false } : [];
  });
}

/** An absolute path as it would be cited from the top of its worktree, if it is in one. */
export function fromTop(tops: readonly string[], path: string): string | undefined {
  const real = realPath(path);
  const [top] = tops.filter((one) => isWithin(one, real)).sort((a, b) => b.length - a.length);
  return top && relative(top, real);
}

export async function absenceWarnings(
  env: Environment,
  project: ProjectPlace,
  { content, sightings = [] }: Proposal,
): Promise<string[]> {
  const warnings: string[] = [];
  for (const [item, evidence] of (content.evidence ?? []).entries()) {
    const cited = citedPath(evidence);
    if (!cited || !isPlainlyPath(cited) || sightings.some((s) => s.item === item && s.found))
      continue;
    const tops = worktreeTops(project.top);
    const path = isAbsolute(cited) ? fromTop(tops, cited) : insideProject("", cited);
    if (!path || tops.some((top) => statOf(join(top, path)))) continue;
    if (!path.includes("/") && (await isNameInRepository(env, project, path))) continue;
    warnings.push(`The evidence ${oneLine(evidence, 200)} names a path that is not there.`);
  }
  return warnings;
}

/** `limiter.ts` is a fair way to cite src/api/limiter.ts. */
async function isNameInRepository(
  env: Environment,
  { top }: ProjectPlace,
  name: string,
): Promise<boolean> {
  const { Git } = await import("../../system/git.ts");
  const listed = new Git(env, top).attempt(["ls-files", "-z", "-co", "--exclude-standard"]);
  return listed.output.includes(`/${name}\0`);
}
