import * as z from "zod/mini";
import { hostsNamed } from "../agents/commands.ts";
import { defineOperation } from "../operations/operation.ts";
import { EXIT } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { lines, type Style } from "../text/style.ts";
import { count } from "../text/text.ts";
import type { Check } from "./check.ts";
import type { DoctorReport } from "./checklist.ts";

function checkLines({ name, ok, detail, required }: Check, style: Style): string {
  const mark = ok ? style.good("ok  ") : required ? style.bad("FAIL") : style.warn("warn");
  const words = style.line(detail, 4000).replace(/ (?=Fix: )/, `\n${" ".repeat(16)}`);
  return `${mark}  ${style.bold(name.padEnd(8))}  ${words}`;
}

export const doctor = defineOperation({
  name: "doctor",
  summary: "Check the program, the key, the agents' set-up, the store and the watchdog",
  details:
    "Each failure names its fix. It exits 1 if a required check fails; the others are warnings.",
  examples: ["doctor", "doctor --fix", "doctor --live --mcp"],
  input: z.object({
    fix: field.flag("First install or refresh the skill, the MCP server and the hooks"),
    live: field.flag("Put a few known pairs to the store's judge"),
    require_jev: field.flag("Fail without a key, whichever judge the store has"),
    mcp: field.flag("Start each registered MCP server and list its tools"),
    agent: z.optional(field.list(field.label("Only this host, found or not"))),
  }),
  access: "write",
  onlyLooks: () => true,
  skipsCatchUp: true,
  doors: ["cli"],
  async run({ agent, ...options }, context): Promise<DoctorReport> {
    const { runChecks } = await import("./checklist.ts");
    return runChecks(context, { ...options, agents: agent && hostsNamed(agent) });
  },
  text({ ok, checks, fixed }, style) {
    const failed = (required: boolean): number =>
      checks.filter((one) => !one.ok && one.required === required).length;
    const warnings = failed(false) > 0 ? `, with ${count(failed(false), "warning")}` : "";
    return lines(
      fixed.map((path) => style.dim(`Wrote ${style.line(path, 4096)}`)),
      checks.map((check) => checkLines(check, style)),
      ok
        ? style.good(`Ready${warnings}.`)
        : style.bad(`${count(failed(true), "check fails", "checks fail")}${warnings}.`),
      fixed.length > 0 && "Sessions that are running now need a restart.",
    );
  },
  exit: ({ ok }) => (ok ? EXIT.done : EXIT.failed),
});

export const operations = [doctor];
