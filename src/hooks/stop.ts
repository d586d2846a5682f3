/** `hook stop`: reminds a session, once, that it is about to end with its work unrecorded. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { relative } from "node:path";
import { openStores } from "../catalog/features.ts";
import { osUser } from "../operations/context.ts";
import { changedFiles } from "../reminder/changed-files.ts";
import { heldUnrecorded, type Session } from "../reminder/records.ts";
import { otherSpans, readTrail, trailPath, trailsFolder } from "../reminder/trail.ts";
import { settingsOf } from "../settings/fold.ts";
import { keptWrites } from "../store/kept-writes.ts";
import { locate } from "../store/locate.ts";
import { projectOf } from "../store/moves.ts";
import { authorRef } from "../system/author.ts";
import { systemCode } from "../system/errors.ts";
import { realPath } from "../system/paths.ts";
import { shellLine } from "../system/program.ts";
import { findWorktree } from "../system/worktree.ts";
import { count, oneLine } from "../text/text.ts";
import { type HookCall, SHARED_WAIT_MS } from "./payload.ts";
import { storeHolding } from "./targets.ts";

const MOST_NAMED = 3;

export async function reminder(call: HookCall, root?: string): Promise<string | undefined> {
  const { env, session: id, writer } = call;
  // A session with no id could not be told from itself the next time.
  if (!id || !writer) return undefined;
  const mark = `${trailPath(env, id)}.reminded`;
  if (existsSync(mark)) return undefined;
  const located = locate(env, root);
  if (located.found !== "one") return undefined;

  const host = call.host?.id ?? "claude";
  const own = readTrail(trailPath(env, id));
  const others = own[0] ? otherSpans(env, id, own[0].at) : [];
  const ref = authorRef(host, id);
  const held = await tasksToRecord(call, located.root, {
    ...{ host, ref, writer, user: osUser(env) },
    ...{ own, others },
  });
  if (!held) return undefined;
  const cwd = realPath(env.cwd);
  const project = projectOf(located.root) ?? findWorktree(cwd)?.main ?? cwd;
  const files = changedFiles(env, project, own, others)
    .filter((path) => !storeHolding(path))
    .map((path) => relative(cwd, path));
  if (held.length + files.length === 0) return undefined;

  // The mark comes first, and only one hook can make it. Without it there could be a loop.
  mkdirSync(trailsFolder(env), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(mark, "", { flag: "wx" });
  } catch (error) {
    if (systemCode(error) === "EEXIST") return undefined;
    throw error;
  }
  return reminderText(held, files, shellLine(["--as", writer, ...(root ? ["--root", root] : [])]));
}

/** The tasks that the session holds, or nothing where no reminder is due whatever it did. */
async function tasksToRecord(
  { env }: HookCall,
  root: string,
  session: Session,
): Promise<string[] | undefined> {
  const stores = openStores(env, SHARED_WAIT_MS);
  try {
    const store = stores.at(root);
    // What waits for a shared store's home to come back may be this session's record.
    if (keptWrites(store).length > 0) return undefined;
    return store.read((sql) =>
      settingsOf(sql).remind ? heldUnrecorded(sql, session, env.now()) : undefined,
    );
  } finally {
    await stores.close();
  }
}

function some(names: readonly string[]): string {
  return [...names.slice(0, MOST_NAMED), ...(names.length > MOST_NAMED ? ["…"] : [])].join(", ");
}

function reminderText(held: readonly string[], files: readonly string[], flags: string): string {
  const quoted = files.map((path) => JSON.stringify(oneLine(path, 80)));
  const did = [
    ...(held.length > 0 ? [`holds ${some(held)}`] : []),
    ...(files.length > 0 ? [`changed ${count(files.length, "file")} (${some(quoted)})`] : []),
  ];
  return [
    `A reminder from handoff-steward, given once: this session ${did.join(" and ")},`,
    "but has recorded nothing for whoever comes next.",
    `Say where the work stands with \`handoff-steward journal add "TEXT" ${flags}\`,`,
    `and what you settled with \`handoff-steward add decisions "TEXT" ${flags}\`,`,
    "or use the MCP tools.",
    ...(held.length > 0
      ? ["End a task with `task done`, or give it back with `task release`."]
      : []),
    "If nothing is worth keeping, record nothing.",
    "Then give your last answer again, as the user may see only your final message.",
  ].join(" ");
}
