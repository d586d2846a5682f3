/** Adds a hook's call to its session's trail. It runs at every tool call, so it loads little. */
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import type { Fields } from "../agents/hosts/host.ts";
import type { TrailStep } from "../reminder/trail.ts";
import type { Environment } from "../system/environment.ts";
import type { HookRequest } from "./answer.ts";
import { hasNoStoreNear } from "./screen.ts";
import {
  argumentsIn,
  firstText,
  MAY_WRITE,
  parsePayload,
  sessionOf,
  type ToolUse,
  toolUseOf,
} from "./tool-use.ts";

/** Whatever changes while one of these runs is somebody else's doing, unless it is redirected. */
const ONLY_LOOKS = new RegExp(
  "^\\s*(?:$|(?:\\S*/)?(?:cat|cd|cut|date|diff|du|echo|file|find|grep|handoff-steward|head|jq|" +
    "less|ls|nl|printf|pwd|rg|sed(?!.* -i)|sleep|sort|stat|tail|test|tr|tree|true|uniq|wc|which|" +
    "git +(?:-C +\\S+ +|--no-pager +)*(?:blame|branch|diff|fetch|grep|log|ls-files|rev-parse|" +
    "show|status))(?:\\s|$))",
);
const NO_COMMAND = /'[^']*'|"(?:[^"\\]|\\.)*"|\d?>&\d|[\d&]?> *\/dev\/null/g;
const OURS = /handoff[-_]steward/;

/** Never throws: without a trail there is only no reminder. */
export async function noteStep({ hook, root, input }: HookRequest): Promise<void> {
  try {
    const at = Date.now();
    const payload = parsePayload(input);
    const use = toolUseOf(payload);
    const session = sessionOf(payload);
    const isAfter = hook === "file-changed";
    const counts = isAfter
      ? !use.tool || use.shell || use.files.length > 0 || callsOurServer(use, payload)
      : hook === "session-start" || (hook === "guard" && use.shell);
    if (!session || !counts) return;
    const cwd = use.cwd ?? process.cwd();
    if (!root && !process.env.HANDOFF_STORE && hasNoStoreNear(cwd)) return;

    const { clearOldTrails, trailPath, trailsFolder } = await import("../reminder/trail.ts");
    const env: Environment = { cwd, variables: process.env, now: () => new Date(at) };
    const path = trailPath(env, session);
    if (!existsSync(path)) {
      mkdirSync(trailsFolder(env), { recursive: true, mode: 0o700 });
      clearOldTrails(env);
    }
    const step: TrailStep = { at, ...(isAfter && (await effectsOf(env, use, payload))) };
    if (!isAfter && use.shell && !onlyLooks(scriptOf(use.shell)))
      step.startsIn = absolute(env, use.shell.folder);
    appendFileSync(path, `\n${JSON.stringify(step)}`);
  } catch {
    // The state folder is read-only, or the payload is not JSON, which the hook itself reports.
  }
}

function absolute({ cwd }: Environment, path: string): string {
  return path.startsWith("/") ? path : `${cwd}/${path}`;
}

function scriptOf({ command }: NonNullable<ToolUse["shell"]>): string {
  if (!Array.isArray(command)) return command;
  return command.slice(/^-\w*c$/.test(command[1] ?? "") ? 2 : 0).join(" ");
}

function onlyLooks(script: string): boolean {
  const commands = script.replace(NO_COMMAND, "").split(/[;&|\n]/);
  return commands.every((command) => ONLY_LOOKS.test(command));
}

function callsOurServer({ tool }: ToolUse, payload: Fields): boolean {
  return OURS.test(tool) || OURS.test(firstText(argumentsIn(payload).tool_name) ?? "");
}

async function effectsOf(
  env: Environment,
  use: ToolUse,
  payload: Fields,
): Promise<Partial<TrailStep>> {
  if (callsOurServer(use, payload))
    return { door: "mcp", as: firstText(argumentsIn(payload).author_ref) };
  if (!use.shell) {
    const failed = /fail/i.test(String(payload.hook_event_name)) || payload.is_error === true;
    return failed || use.files.length === 0
      ? {}
      : { files: use.files.map((file) => absolute(env, file)) };
  }
  const { command } = use.shell;
  const folder = absolute(env, use.shell.folder);
  const script = scriptOf(use.shell);
  const effects: Partial<TrailStep> = onlyLooks(script) ? {} : { ranIn: folder };
  if (MAY_WRITE.test(script.replace(NO_COMMAND, "")))
    effects.files = (await import("./shell.ts")).shellTargets(env, command, folder);
  if (!OURS.test(script)) return effects;
  const as = /(?:--as[= ]|HANDOFF_AUTHOR=)["']?([\w:.@/-]{1,200})/.exec(script)?.[1];
  return { ...effects, door: "cli", as };
}
