/** Asked on every edit, so it reads one small file and loads no database. */

import { dirname } from "node:path";
import { StoreFolder } from "../store/folder.ts";
import { HOLDS_FILE } from "../store/layout.ts";
import { formerRoots, movedAlong, pathNow, projectOf } from "../store/moves.ts";
import { isWithin } from "../system/paths.ts";
import type { Hold, HoldRule } from "./holds.ts";

const REASONS: Record<Exclude<HoldRule, "free">, string> = {
  transferred: "you handed it over",
  read_only: "it is read-only for you",
  avoid: "it is somebody else's work, on your avoid list",
  paused: "it changed after the snapshot, so it is paused",
  unauthorized: "the handoff grants you no writing",
};

/** Why an open handoff of the store at `root` forbids this edit, and how to release the file. */
export function handoffDenial(
  root: string,
  realPath: string,
  writer: string,
  longest = Infinity,
): string | undefined {
  // The newest handoff that speaks of the file decides, so a file that was handed back is free
  // again.
  for (const hold of readHolds(root).reverse()) {
    const role = roleOf(hold, writer);
    const earlier = formerRoots({ ...hold, package: hold.package ?? savedAt(root, hold) }, root)
      .map((former) => ({ former, name: movedAlong(realPath, root, former) }))
      .filter(({ former, name }) => pathNow(name, former, root) === realPath);
    const names = [realPath, ...earlier.map(({ name }) => name)];
    const rule = role && names.map((name) => ruleFor(hold[role], name)).find(Boolean);
    if (rule === "free" && role === "for_receiver") return undefined;
    if (!rule || rule === "free") continue;
    const other = role === "for_sender" ? (hold.receiver ?? "the receiver") : hold.sender;
    const denial = (file: string, who: string): string =>
      `Handoff ${hold.id} holds ${file}: ${REASONS[rule]}. ` +
      "Carry on with other files. " +
      `To release it, agree with ${who}, then run: ` +
      `handoff-steward handoff close ${hold.id} --outcome cancelled`;
    const whole = denial(JSON.stringify(realPath), `the user or ${other}`);
    return whole.length <= longest ? whole : denial("this file", "the user");
  }
  return undefined;
}

/**
 * Holds that an older release wrote do not name their package. If none of their files is in the
 * project any more, the package's own record says where it was saved.
 */
function savedAt(root: string, { id, for_sender }: Hold): string | undefined {
  const project = projectOf(root);
  if (!project || Object.keys(for_sender).some((path) => isWithin(project, path))) return undefined;
  try {
    const folder = new StoreFolder(root);
    for (const name of folder.list("handoffs").sort().reverse()) {
      const text = name.endsWith(".md") ? folder.text(`handoffs/${name}`) : undefined;
      const record = /^\{"id":"([\w-]+)","path":("(?:[^"\\]|\\.)*")/m.exec(text ?? "");
      if (record?.[1] === id) return JSON.parse(record[2] ?? "");
    }
  } catch {
    // The next write renews the holds, and names the package in them.
  }
  return undefined;
}

function readHolds(root: string): Hold[] {
  try {
    return JSON.parse(new StoreFolder(root).text(HOLDS_FILE) ?? "[]");
  } catch {
    // The last handoff was closed just now, or the file is damaged until the next write renews it.
    return [];
  }
}

/**
 * A session's subagents act for it. Where both sides match, the more exact name wins, and a tie is
 * the receiver.
 */
function roleOf(
  { sender, receiver }: Hold,
  writer: string,
): "for_sender" | "for_receiver" | undefined {
  const closeness = (name = ""): number =>
    writer === name || (name.includes(":") && writer.startsWith(`${name}:`)) ? name.length : 0;
  if (closeness(receiver) === 0 && closeness(sender) === 0) return undefined;
  return closeness(receiver) >= closeness(sender) ? "for_receiver" : "for_sender";
}

function ruleFor(rules: Record<string, HoldRule>, path: string): HoldRule | undefined {
  return path === dirname(path) ? undefined : (rules[path] ?? ruleFor(rules, dirname(path)));
}
