/** What a host sends a hook, in any of the hosts' dialects. */
import { type Environment, variable } from "../../environment.ts";
import type { Fields, Host } from "../hosts/host.ts";
import { findHost, HOSTS } from "../hosts/index.ts";
import { authorRef } from "../identity.ts";
import { from } from "../paths.ts";

export interface Call {
  /** Who sent it, and whose settings named the hook. They differ when one host runs another's hooks. */
  host: Host | undefined;
  wiredFor: Host | undefined;
  /** Its working folder is the host's. */
  env: Environment;
  event: string | undefined;
  session: string | undefined;
  /** The `author_ref` of the session or subagent, where it can be told. */
  writer: string | undefined;
  /** Empty for an event that is not about a tool. */
  tool: string;
  /** The files that the tool writes, as the model spelt them. */
  files: string[];
  /** A shell tool's command, and the folder that it starts in. */
  shell: { command: string | string[]; folder: string } | undefined;
}

const WRITES = /write|edit|replace|create|delete|patch|move/i;
const SHELLS = /^(?:bash|powershell|(?:\w+_)?(?:shell|command))$/i;
const PATH_FIELDS: string[] = ["file_path", "filePath", "path", "Path", "notebook_path", "TargetFile", "destination"];
const PATCH_FIELDS: string[] = ["command", "patchText", "patch", "input"];
const PATCH_FILE = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

function text(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

export function patchedFiles(patch: string): string[] {
  return Array.from(patch.matchAll(PATCH_FILE), ([, path = ""]) => path.trim());
}

/** Copilot may send the arguments as JSON text or a bare patch, and Grok as JSON cut off at 128 KiB. */
function argumentsOf(given: unknown): Fields {
  if (typeof given !== "string") return fields(given);
  try {
    return fields(JSON.parse(given));
  } catch {
    const pairs = Array.from(given.matchAll(/[{,]\s*"(\w+)":\s*("(?:[^"\\\n]|\\["\\/]){1,4096}")/g));
    return { input: given, ...Object.fromEntries(pairs.map(([, key, value = ""]) => [key, JSON.parse(value)])) };
  }
}

function filesOf(tool: string, input: Fields): string[] {
  // One tool of Copilot's both views and edits.
  if (!WRITES.test(tool) || input.command === "view") return [];
  const patches = /patch/i.test(tool) ? PATCH_FIELDS.flatMap((field) => text(input[field]) ?? []) : [];
  return [...PATH_FIELDS.flatMap((field) => text(input[field]) ?? []), ...patches.flatMap(patchedFiles)];
}

function shellOf(tool: string, input: Fields, cwd: string): Call["shell"] {
  if (!SHELLS.test(tool)) return undefined;
  const command = Array.isArray(input.command)
    ? input.command.map(String)
    : text(input.command, input.CommandLine, input.cmd);
  const folder = from(cwd, text(input.dir_path, input.workdir, input.Cwd, input.working_directory, input.cwd) ?? ".");
  return command ? { command, folder } : undefined;
}

export function readCall(input: string, agent: string | undefined, env: Environment): Call {
  // `trim` also drops the byte-order mark that Cursor may send.
  const payload = fields(JSON.parse(input.trim() || "{}"));
  const wiredFor = agent ? findHost(agent) : undefined;
  const host = HOSTS.find(({ dialect: { sign } }) => sign && sign in payload) ?? wiredFor;
  const [workspace] = [payload.workspace_roots ?? payload.workspacePaths].flat();
  const cwd = from(env.cwd, text(payload.cwd, workspace, payload.workspaceRoot) ?? env.cwd);

  const toolCall = fields(payload.toolCall);
  // Cursor's afterFileEdit names no tool, only the file.
  const tool = text(payload.tool_name, payload.toolName, toolCall.name) ?? (payload.file_path ? "edit" : "");
  const args = argumentsOf(
    payload.tool_input ?? payload.toolInput ?? payload.toolArgs ?? toolCall.args ?? payload.input ?? payload,
  );

  const session = text(payload.session_id, payload.sessionId, payload.conversation_id, payload.conversationId);
  const subagent = text(payload.agent_id);
  const named = variable(env, "HANDOFF_AUTHOR");
  // Every host that sends Claude Code's payloads is wired with a name of its own.
  const own = session && authorRef(host?.id ?? "claude", session, subagent);
  return {
    host,
    wiredFor,
    env: { ...env, cwd },
    event: text(payload.hook_event_name),
    session,
    writer: named ? [named, subagent ?? []].flat().join(":") : own,
    tool,
    files: filesOf(tool, args),
    shell: shellOf(tool, args, cwd),
  };
}
