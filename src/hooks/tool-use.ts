/**
 * The tool call in a hook's payload, in any of the hosts' dialects. It imports nothing, because
 * screen.ts loads it before every edit.
 */
import type { Fields } from "../agents/hosts/host.ts";

export interface ToolUse {
  /** Empty for an event that is not about a tool. */
  tool: string;
  /** The host's working folder, if it says. */
  cwd: string | undefined;
  /** The files that the tool writes, as the model spelt them. */
  files: string[];
  /** A shell tool's command, and the folder that it starts in. */
  shell: { command: string | string[]; folder: string } | undefined;
}

const WRITES = /write|edit|replace|create|delete|patch|move/i;
const SHELLS = /^(?:bash|powershell|(?:\w+_)?(?:shell|command))$/i;
const PATH_FIELDS: string[] = [
  "file_path",
  "filePath",
  "path",
  "Path",
  "notebook_path",
  "TargetFile",
  "destination",
];
const PATCH_FIELDS: string[] = ["command", "patchText", "patch", "input"];
const PATCH_FILE = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** A command with none of these writes nothing that the guard could see, so it is not parsed. */
export const MAY_WRITE = />|\b(?:tee|rm|truncate|sed|perl|dd|cp|mv|apply_patch)\b/;

function isText(value: unknown): value is string {
  return typeof value === "string" && value !== "";
}

export function firstText(...values: unknown[]): string | undefined {
  return values.find(isText);
}

function fields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

/** `trim` also drops the byte-order mark that Cursor may send. */
export function parsePayload(input: string): Fields {
  return fields(JSON.parse(input.trim() || "{}"));
}

export function patchedFiles(patch: string): string[] {
  return Array.from(patch.matchAll(PATCH_FILE), ([, path = ""]) => path.trim());
}

/** Copilot may send the arguments as JSON text or a bare patch, and Grok as JSON cut at 128 KiB. */
function argumentsOf(given: unknown): Fields {
  if (typeof given !== "string") return fields(given);
  try {
    return fields(JSON.parse(given));
  } catch {
    const pairs = Array.from(
      given.matchAll(/[{,]\s*"(\w+)":\s*("(?:[^"\\\n]|\\["\\/]){1,4096}")/g),
    );
    return {
      input: given,
      ...Object.fromEntries(pairs.map(([, key, value = ""]) => [key, JSON.parse(value)])),
    };
  }
}

function filesOf(tool: string, args: Fields): string[] {
  // One tool of Copilot's both views and edits.
  if (!WRITES.test(tool) || args.command === "view") return [];
  const texts = (names: string[]): string[] => names.map((name) => args[name]).filter(isText);
  return texts(PATH_FIELDS).concat(
    tool.includes("patch") ? patchedFiles(texts(PATCH_FIELDS).join("\n")) : [],
  );
}

function shellOf(tool: string, args: Fields): ToolUse["shell"] {
  const command = Array.isArray(args.command)
    ? args.command.map(String)
    : firstText(args.command, args.CommandLine);
  const folder =
    firstText(args.dir_path, args.workdir, args.Cwd, args.working_directory, args.cwd) ?? ".";
  return command && SHELLS.test(tool) ? { command, folder } : undefined;
}

export function argumentsIn(payload: Fields): Fields {
  return argumentsOf(
    payload.tool_input ??
      payload.toolInput ??
      payload.toolArgs ??
      fields(payload.toolCall).args ??
      payload.input ??
      payload,
  );
}

export function toolUseOf(payload: Fields): ToolUse {
  const { name } = fields(payload.toolCall);
  // Cursor's afterFileEdit names no tool, only the file.
  const tool =
    firstText(payload.tool_name, payload.toolName, name) ?? (payload.file_path ? "edit" : "");
  const args = argumentsIn(payload);
  const cwd = firstText(
    payload.cwd,
    fields(payload.workspace_roots ?? payload.workspacePaths)[0],
    payload.workspaceRoot,
  );
  return { tool, cwd, files: filesOf(tool, args), shell: shellOf(tool, args) };
}

export function sessionOf(payload: Fields): string | undefined {
  const { session_id, sessionId, conversation_id, conversationId } = payload;
  return firstText(session_id, sessionId, conversation_id, conversationId);
}
