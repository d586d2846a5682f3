/** The shapes that several hosts have in common. */
import { JUDGES } from "../../judge/kinds.ts";
import type { CommandHooks, Fields, Hook, Wire } from "./host.ts";

/** The variables that the MCP server reads and that some hosts withhold from it. */
export const FORWARDED: readonly string[] = [
  ...JUDGES.flatMap(({ variables }) => [...variables.secret, ...variables.plain]),
  "HANDOFF_STORE",
  "HANDOFF_DATABASE_URL",
  "XDG_CONFIG_HOME",
  "XDG_STATE_HOME",
];

/** An `env` table that passes those variables on, each written as the host refers to one. */
export function references(refer: (name: string) => string): Record<string, string> {
  return Object.fromEntries(FORWARDED.map((name) => [name, refer(name)]));
}

/** How long a host waits for each hook. Only `file-changed` may have to wait for the judge. */
export const TIMEOUT_SECONDS: Readonly<Record<Hook, number>> = {
  guard: 10,
  "session-start": 30,
  "file-changed": 120,
  stop: 30,
};

/**
 * The guard before the tools that can write, and after any tool the hook that reconciles and tells
 * the news. Some hosts have a second event for a tool that failed, which may have written all the
 * same. Where no news can be told, `afterMatcher` spares the other tools a process.
 */
export function aroundTools(
  before: string,
  after: string | string[],
  matcher: string,
  afterMatcher?: string,
): Wire[] {
  return [
    { hook: "guard", event: before, matcher },
    ...[after]
      .flat()
      .map((event): Wire => ({ hook: "file-changed", event, matcher: afterMatcher })),
  ];
}

/** What happened while the agent waited for its user comes with the next prompt. */
export function withPrompt(event: string): Wire {
  return { hook: "file-changed", event };
}

export function atStart(...events: string[]): Wire[] {
  return events.map((event) => ({ hook: "session-start", event }));
}

export function atStop(event: string): Wire {
  return { hook: "stop", event };
}

export function blockStop(reason: string): Fields {
  return { decision: "block", reason };
}

export function matching({ matcher }: Wire): Fields {
  return matcher ? { matcher } : {};
}

export function handler({ hook }: Wire, command: string, unitsPerSecond = 1): Fields {
  return { type: "command", command, timeout: TIMEOUT_SECONDS[hook] * unitsPerSecond };
}

export const byEvent: CommandHooks["list"] = ({ event }) => ["hooks", event];

/** Claude Code's form: for each event a list of matchers, each with its handlers. */
export function nested(unitsPerSecond = 1): Pick<CommandHooks, "list" | "item"> {
  return {
    list: byEvent,
    item: (wire, command) => ({
      ...matching(wire),
      hooks: [handler(wire, command, unitsPerSecond)],
    }),
  };
}

/** The host checks the event's name in the answer, so the payload's own is used if it has one. */
export function additionalContext(usualEvent: string): (text: string, event?: string) => Fields {
  return (text, event = usualEvent) => ({
    hookSpecificOutput: { hookEventName: event, additionalContext: text },
  });
}
