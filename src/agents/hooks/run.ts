/** The front door for hooks. It runs before every edit, so it loads neither the command line nor a store. */
import { processEnvironment } from "../../environment.ts";
import { HOOKS } from "../hosts/host.ts";
import { type Answer, answer } from "./answer.ts";

const DENIED = 2;

/** Exits 0 unless it denies: to several hosts any other code is a denial too, so even a usage error must not give one. */
export async function runHook(args: readonly string[]): Promise<number> {
  const flag = (name: string): string | undefined =>
    args.find((word) => word.startsWith(`${name}=`))?.slice(name.length + 1) ??
    args.find((_, at) => args[at - 1] === name);
  const hook = HOOKS.find((name) => args.includes(name));
  const { output, denial, fault }: Answer = hook
    ? await answer(hook, { agent: flag("--agent"), root: flag("--root") }, processEnvironment())
    : { fault: `The hooks are ${HOOKS.join(", ")}.` };
  if (!output && !denial && !fault) return 0;
  const { STDERR, STDOUT, write } = await import("../../cli/output.ts");
  if (output) write(STDOUT, `${output}\n`);
  if (denial || fault) write(STDERR, `${denial ?? `handoff-steward hook: ${fault}`}\n`);
  return denial ? DENIED : 0;
}
