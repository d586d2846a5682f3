/**
 * The modules that stand in for command hooks in Pi and OpenCode. They only pass events to `hook`.
 * Any change to their text marks installed copies as out of date, so long lines are continued with
 * a backslash, not wrapped.
 */
import { shellLine } from "../../system/program.ts";
import { HOOKS, type ModuleHooks, NAME } from "../hosts/host.ts";
import { TIMEOUT_SECONDS } from "../hosts/shapes.ts";
import type { InstalledHook } from "./command-hooks.ts";

export const MODULE_MARK =
  `// Written by \`${NAME} install-hooks\`, which replaces this file. ` +
  `\`${NAME} uninstall\` removes it.`;

const CALLER = `
/** Never throws: a fault here must not block an edit. */
function hook(name, payload) {
  return new Promise((done) => {
    const args = [...PROGRAM.slice(1), "hook", name, "--agent", AGENT];
    const child = execFile(PROGRAM[0], args, { timeout: SECONDS[name] * 1000 }, (error, output, \
reason) =>
      done({ text: error ? "" : output.trim(), denial: error?.code === 2 ? reason.trim() : "" }),
    );
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  }).catch(() => ({ text: "", denial: "" }));
}

const canWrite = (tool) => /write|edit|patch|bash/i.test(tool);
`;

const PI = `
export default function (pi) {
  const session = (context) => ({ cwd: context.cwd, \
session_id: context.sessionManager?.getSessionId?.() });
  const call = (event, context) => ({ ...session(context), tool_name: event.toolName, \
tool_input: event.input, is_error: event.isError });
  const say = async (name, context) => {
    const { text } = await hook(name, { ...session(context), hook_event_name: "prompt" });
    return text ? { customType: "${NAME}", content: text, display: false } : undefined;
  };

  let briefed = false;
  pi.on("session_start", () => {
    briefed = false;
  });
  pi.on("before_agent_start", async (_event, context) => {
    const message = await say(briefed ? "file-changed" : "session-start", context);
    if (!message) return undefined;
    briefed = true;
    return { message };
  });
  pi.on("session_compact", async (_event, context) => {
    const message = await say("session-start", context);
    if (message) pi.sendMessage(message);
    briefed = Boolean(message);
  });
  pi.on("tool_call", async (event, context) => {
    if (!canWrite(event.toolName)) return undefined;
    const { denial } = await hook("guard", call(event, context));
    return denial ? { block: true, reason: denial } : undefined;
  });
  pi.on("tool_result", async (event, context) => {
    const { text } = await hook("file-changed", call(event, context));
    return text ? { content: [...event.content, { type: "text", text }] } : undefined;
  });
  pi.on("agent_before_settle", async (event, context) => {
    if (event.outcome !== "completed") return undefined;
    const message = await say("stop", context);
    if (!message) return undefined;
    return { entries: [...event.entries, { type: "custom_message", ...message }], continue: true };
  });
}
`;

const OPENCODE = `
export const HandoffSteward = async ({ directory }) => {
  const call = (input, args) => ({ cwd: directory, session_id: input.sessionID, \
tool_name: input.tool, tool_input: args });
  // A session keeps its brief until it is compacted: \
a system prompt that changes would defeat the prompt cache.
  const briefs = new Map();
  const afterFailures = new Map();
  return {
    event: async ({ event }) => {
      if (event.type === "session.compacted" || event.type === "session.deleted") {
        briefs.delete(event.properties?.sessionID ?? event.properties?.info?.id);
      }
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!briefs.has(sessionID)) briefs.set(sessionID, hook("session-start", { cwd: directory, \
session_id: sessionID }));
      const { text } = await briefs.get(sessionID);
      if (text) system.push(text);
    },
    // No hook follows a tool that threw. What is added here is not saved, so it is added each time.
    "experimental.chat.messages.transform": async (_input, { messages }) => {
      for (const { parts } of messages) {
        for (const part of parts.filter(({ state }) => state?.status === "error")) {
          if (parts === messages.at(-1).parts && !afterFailures.has(part.id))
            afterFailures.set(part.id, await hook("file-changed", call(part, part.state.input)));
          const text = afterFailures.get(part.id)?.text;
          if (text && !part.state.error.endsWith(text)) part.state.error += "\\n\\n" + text;
        }
      }
    },
    "tool.execute.before": async (input, { args }) => {
      if (!canWrite(input.tool)) return;
      const { denial } = await hook("guard", call(input, args));
      if (denial) throw new Error(denial);
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const last = parts.findLast(({ type }) => type === "text");
      // A session that has no brief yet is about to get one, which has all that is new.
      if (!last || !briefs.has(sessionID)) return;
      const { text } = await hook("file-changed", { cwd: directory, session_id: sessionID, \
hook_event_name: "prompt" });
      if (text) last.text += "\\n\\n" + text;
    },
    "tool.execute.after": async (input, result) => {
      if (!result) return;
      const { text } = await hook("file-changed", call(input, input.args));
      if (!text) return;
      // The result of an MCP tool is still in the protocol's form.
      if (Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output = [result.output, text].join("\\n\\n");
    },
  };
};
`;

export function moduleText({ module }: ModuleHooks, program: readonly string[]): string {
  return `${MODULE_MARK}
import { execFile } from "node:child_process";

const PROGRAM = ${JSON.stringify(program)};
const AGENT = "${module}";
const SECONDS = ${JSON.stringify(TIMEOUT_SECONDS)};
${CALLER}${module === "pi" ? PI : OPENCODE}`;
}

/** The commands that an installed module runs. */
export function hooksInModule(text: string, { module }: ModuleHooks): InstalledHook[] {
  const program = /^const PROGRAM = (\[.*\]);\r?$/m.exec(text)?.[1];
  if (!program) return [];
  return HOOKS.filter((hook) => hook !== "stop" || text.includes('say("stop"')).map((hook) => ({
    hook,
    command: shellLine([...JSON.parse(program), "hook", hook, "--agent", module]),
  }));
}
