/** The front door for hooks. It runs around every edit, so it loads as little as it can. */
import { fstatSync, readFileSync } from "node:fs";
import type { HookRequest } from "./answer.ts";
import { noteStep } from "./note-step.ts";
import { isPlainlyUnrelated } from "./screen.ts";
import { parsePayload, toolUseOf } from "./tool-use.ts";

const DENIED = 2;

/**
 * The hosts whose descriptions have an `allow`: they need an answer even when there is no
 * objection.
 */
const ANSWERED: string[] = ["cursor", "antigravity"];

/** A terminal would keep us waiting for a payload that nobody types. */
export function readPayload(): string {
  try {
    return fstatSync(0).isCharacterDevice() ? "" : readFileSync(0, "utf8");
  } catch {
    return "";
  }
}

function flag(args: readonly string[], name: string): string | undefined {
  const at = args.indexOf(name);
  return at < 0
    ? args.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1)
    : args[at + 1];
}

async function needsNoAnswer({ hook, agent, root, input }: HookRequest): Promise<boolean> {
  try {
    const payload = parsePayload(input);
    if (hook === "file-changed") {
      const env = { cwd: process.cwd(), variables: process.env, now: () => new Date() };
      return (await import("./quiet.ts")).isQuiet(env, payload, agent, root);
    }
    const isAnswered = agent
      ? ANSWERED.includes(agent)
      : "cursor_version" in payload || "toolCall" in payload;
    return (
      hook === "guard" &&
      !isAnswered &&
      isPlainlyUnrelated(toolUseOf(payload), process.env.HANDOFF_STORE)
    );
  } catch {
    return false;
  }
}

/**
 * Exits 0 unless it denies: to several hosts any other code is a denial too, so even a usage error
 * must not give one.
 */
export async function runHook(args: readonly string[]): Promise<number> {
  const [hook] = args;
  const [agent, root] = [flag(args, "--agent"), flag(args, "--root")];
  const request = { hook, agent, root, input: readPayload() };
  await noteStep(request);
  if (await needsNoAnswer(request)) return 0;
  const { answer } = await import("./answer.ts");
  const { processEnvironment } = await import("../system/environment.ts");
  const { output, denial, fault } = await answer(request, processEnvironment());
  if (!output && !denial && !fault) return 0;
  const { STDERR, STDOUT, write } = await import("../text/output.ts");
  if (output) write(STDOUT, `${output}\n`);
  if (denial || fault) write(STDERR, `${denial ?? `handoff-steward hook: ${fault}`}\n`);
  return denial ? DENIED : 0;
}
