/** Finding the worktree in which a session that has died did its work. */
import { existsSync } from "node:fs";
import type { Sql } from "../../store/sql.ts";
import { badInput } from "../../system/errors.ts";
import { realPath } from "../../system/paths.ts";
import { type Workplace, worktreeMark } from "../../team/workplace.ts";
import { oneLine } from "../../text/text.ts";
import type { HandoffRequest } from "../request.ts";
import { absolute, type HandoffCaller, Workspace } from "./workspace.ts";

interface Listed {
  top: string;
  branch: string | undefined;
}

/** The worktree that the package is to be about: the caller's, unless it is made for another. */
export function sendersWorkspace(
  caller: HandoffCaller,
  here: Workspace,
  { from, worktree }: HandoffRequest,
): Workspace {
  if (!from && !worktree) return here;
  const listed = worktreesOf(here);
  const top = worktree
    ? named(caller, here, listed, worktree)
    : recorded(caller, here, listed, from);
  return top === here.worktree ? here : new Workspace(caller, top);
}

function named(caller: HandoffCaller, here: Workspace, listed: Listed[], typed: string): string {
  const top = realPath(absolute(caller.env, here.base, typed));
  if (top === here.worktree || listed.some((one) => one.top === top)) return top;
  const message = `${oneLine(typed)} is not the top of one of this repository's worktrees.`;
  throw badInput("bad_path", message, "See them with: git worktree list");
}

function recorded(caller: HandoffCaller, here: Workspace, listed: Listed[], from = ""): string {
  const { store, warnings } = caller;
  if (!store || listed.length === 0) return here.worktree;
  const find = ({ worktree, branch }: Workplace = {}): Listed | undefined =>
    listed.find(({ top }) => worktreeMark(top) === worktree) ??
    listed.find((one) => branch && one.branch === branch);
  const [theirs, own] = store.read((sql) => [lastPlace(sql, from), lastPlace(sql, caller.author)]);
  const found = find(theirs);
  // A worker often claims in the main worktree, and makes its own afterwards. A caller who has
  // gone into a worktree that is not theirs then knows better than the log.
  const hasMoved = found === listed[0] && find(own)?.top !== here.worktree;
  const top = !found || hasMoved ? here.worktree : found.top;
  const otherwise = "Name another with --worktree PATH.";
  if (top !== here.worktree)
    warnings.push(`The package is about ${top}, where ${from} last wrote. ${otherwise}`);
  else if (found?.top !== top && (theirs || listed.length > 1)) {
    const branch = theirs?.branch ? `, on the branch ${oneLine(theirs.branch)},` : "";
    warnings.push(
      `Nothing shows that ${from}${branch} worked in ${top}, ` +
        `so its changed files may be somebody else's. ${otherwise}`,
    );
  }
  return top;
}

function lastPlace(sql: Sql, author: string): Workplace | undefined {
  const query = `SELECT payload FROM events WHERE author = ?
    AND type IN ('task_claimed', 'task_done', 'journal_added', 'proposal_submitted')
    AND coalesce(payload ->> 'worktree', payload ->> 'branch') IS NOT NULL
    ORDER BY seq DESC LIMIT 1`;
  return sql.json<Workplace>(query, author)[0];
}

/** The main one first. Git before 2.36 has no `-z` here. */
function worktreesOf({ git }: Workspace): Listed[] {
  const records = git?.value("worktree", "list", "--porcelain")?.split("\n\n") ?? [];
  return records.flatMap((record) => {
    const top = /^worktree (.+)/.exec(record)?.[1];
    const branch = /^branch refs\/heads\/(.+)$/m.exec(record)?.[1];
    return top && existsSync(top) ? { top: realPath(top), branch } : [];
  });
}
