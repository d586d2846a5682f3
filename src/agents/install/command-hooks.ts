/** Our items among a host's command hooks. */
import { shellLine } from "../../system/program.ts";
import { isRecord } from "../../text/json.ts";
import { type CommandHooks, HOOKS, type Hook, NAME, type Site } from "../hosts/host.ts";
import type { SettingsFile } from "./settings-file.ts";
import { type Path, valueAt } from "./syntax.ts";

/**
 * A command as `hookCommand` writes it, whatever the binary's place. One that a user wrote or
 * extended is theirs.
 */
const OUR_COMMAND = new RegExp(
  ` hook (${HOOKS.join("|")}) --agent [a-z]+` +
    `(?: \\|\\| (?:\\[ \\$\\? -ne 2 \\] \\|\\| exit 2|true|echo '[^']*'))?(?: # ${NAME})?$`,
);

/** The ways to write a matcher that lets every call through. */
const ANY_TOOL: readonly unknown[] = [undefined, "", "*", ".*"];

export interface InstalledHook {
  hook: Hook;
  command: string;
}

interface FoundHook extends InstalledHook {
  path: Path;
  field: string;
}

function hookCommand(
  { host, project }: Site,
  { failureBlocks }: CommandHooks,
  hook: Hook,
  program: readonly string[],
): string {
  let command = shellLine([...program, "hook", hook, "--agent", host.id]);
  if (hook === "guard" && (failureBlocks === "always" || (failureBlocks && project))) {
    const { deny, noObjection } = host.dialect;
    command +=
      deny && noObjection
        ? ` || echo '${JSON.stringify(noObjection)}'`
        : " || [ $? -ne 2 ] || exit 2";
  } else if (failureBlocks === "always") {
    // Otherwise a deleted binary would stop a prompt, or keep a turn from ending.
    command += " || true";
  }
  return command.includes(NAME) ? command : `${command} # ${NAME}`;
}

/** Our handlers at or below this path, in the file's order. */
function handlersIn(value: unknown, path: Path): FoundHook[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]): FoundHook[] => {
    if (typeof inner !== "string")
      return handlersIn(inner, [...path, Array.isArray(value) ? Number(key) : key]);
    const hook =
      ["command", "bash"].includes(key) && inner.includes(NAME) && OUR_COMMAND.exec(inner)?.[1];
    return hook ? [{ hook: hook as Hook, command: inner, path, field: key }] : [];
  });
}

export function hooksIn(settings: SettingsFile, hooks: CommandHooks): FoundHook[] {
  const tops = new Set(hooks.wires.flatMap((wire) => hooks.list(wire).slice(0, 1)));
  return [...tops].flatMap((top) => handlersIn(settings.get([top]), [top]));
}

/** Our handler's matcher group, if it holds nobody else's, or else the handler. */
function ownPart(settings: SettingsFile, { path }: FoundHook): Path {
  const siblings = settings.get(path.slice(0, -1));
  const isGrouped = path.length > 3 && path.at(-2) === "hooks";
  return isGrouped && Array.isArray(siblings) && siblings.length === 1 ? path.slice(0, -2) : path;
}

/** Ours are appended, then changed in place: Codex remembers each hook's approval by position. */
export function addHooks(
  settings: SettingsFile,
  site: Site,
  hooks: CommandHooks,
  program: readonly string[],
): void {
  for (const [key, value] of Object.entries(hooks.requires ?? {})) {
    if (settings.get([key]) === undefined) settings.set([key], value);
  }
  const kept = new Set<string>();
  for (const wire of hooks.wires) {
    const list = hooks.list(wire);
    const command = hookCommand(site, hooks, wire.hook, program);
    const item = hooks.item(wire, command);
    const items = settings.list(list);
    const found = handlersIn(items, list).find((ours) => {
      const handler = valueAt(items, ours.path.slice(list.length));
      if (ours.hook !== wire.hook || !isRecord(handler) || handler.event !== item.event)
        return false;
      // A matcher that others share is not ours to widen, so our handler leaves that group.
      const isShared = ownPart(settings, ours).length > list.length + 1;
      const matcher = valueAt(items, [...ours.path.slice(list.length, list.length + 1), "matcher"]);
      return !isShared || wire.matcher !== undefined || ANY_TOOL.includes(matcher);
    });
    const place = found ? found.path.slice(0, list.length + 1) : [...list, items.length];
    if (found && ownPart(settings, found).length > place.length)
      settings.set([...found.path, found.field], command);
    else settings.set(place, item);
    kept.add(JSON.stringify(found?.path ?? handlersIn(item, place)[0]?.path));
  }
  removeHooks(settings, hooks, kept);
}

/** From the last to the first, so that the positions of the rest hold. */
export function removeHooks(
  settings: SettingsFile,
  hooks: CommandHooks,
  kept: ReadonlySet<string> = new Set(),
): void {
  for (const found of hooksIn(settings, hooks).reverse()) {
    if (!kept.has(JSON.stringify(found.path))) settings.remove(ownPart(settings, found));
  }
}
