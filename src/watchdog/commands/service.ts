import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { requireJudge } from "../../judge/kinds.ts";
import type { Context } from "../../operations/context.ts";
import { defineOperation } from "../../operations/operation.ts";
import { settingsOf } from "../../settings/fold.ts";
import { stateFolder } from "../../system/environment.ts";
import { badInput } from "../../system/errors.ts";
import { lastingCommand } from "../../system/lasting-command.ts";
import * as field from "../../text/fields.ts";
import { KINDS, type Kind, managerOf, usualKind } from "../service.ts";
import type { Service } from "../service-files.ts";
import { serviceVariables } from "../service-variables.ts";
import { knownRoots } from "../watch.ts";
import { watchFields } from "./watch.ts";

function serviceFor(kind: Kind, context: Context, interval?: number, notify?: string): Service {
  const { env } = context;
  const command = [
    ...lastingCommand(env),
    "watch",
    ...(context.root ? ["--root", context.store().root] : ["--all"]),
    ...(kind === "cron" ? ["--once"] : interval ? ["--interval", String(interval)] : []),
    ...(notify ? ["--notify", notify] : []),
  ];
  const { variables, withheld } = serviceVariables(env);
  if ([...command, ...Object.values(variables)].some((word) => word.includes("\n"))) {
    throw badInput(
      "bad_input",
      "A service's command must fit on one line.",
      "Put a longer one in a script.",
    );
  }
  if (withheld.length > 0) {
    context.stores.warn(
      `The service is not given ${withheld.join(", ")}, since no login or key is written into ` +
        "its file. Set that in the service manager, or install again with a plain address.",
    );
  }
  return { command, variables, log: join(stateFolder(env), "watch.log") };
}

/**
 * A key is never written into a service's file, so the service can only have one that `login`
 * saved.
 */
function warnOfMissingKeys(context: Context, { variables }: Service): void {
  const { env, stores } = context;
  const serviceEnv = { ...env, variables };
  for (const store of (context.root ? [context.store().root] : knownRoots(env)).map((root) =>
    stores.at(root),
  )) {
    try {
      const { name, title, login, keys, setup } = requireJudge(store.read(settingsOf).judge);
      const losesKey = keys && keys(env).length > 0 && keys(serviceEnv).length === 0;
      if (!login || (setup(serviceEnv).ready && !losesKey)) continue;
      const mend = `Save it with: handoff-steward login --judge ${name}`;
      store.warn(`${store.root} uses ${title}, and the service would lack its key. ${mend}`);
    } catch {
      // The watchdog itself reports a store that cannot be read.
    }
  }
}

const installService = defineOperation({
  name: "install-service",
  summary: "Have the watchdog run in the background, over all your stores",
  details: "With --root it watches that store alone. Under cron it makes one pass a minute.",
  examples: ["install-service", "install-service --kind cron --print", "install-service --remove"],
  input: z.object({
    kind: z.optional(field.oneOf(KINDS, "The service manager; by default this system's")),
    print: field.flag("Print the service's file, and install nothing"),
    remove: field.flag("Stop the service and delete its file"),
    ...watchFields,
  }),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli"],
  document: true,
  run({ kind = usualKind(), print, remove, interval, notify }, context) {
    const manager = managerOf(kind, context.env);
    const where = { kind, path: manager.path ?? null };
    if (remove && print)
      throw badInput("bad_usage", "--remove does not go with --print.", "Give one of them.");
    if (remove) {
      manager.remove();
      return {
        ...where,
        installed: false,
        content: "",
        message: `The ${kind} service is removed.`,
      };
    }
    const service = serviceFor(kind, context, interval, notify);
    const content = manager.render(service);
    warnOfMissingKeys(context, service);
    if (print) return { ...where, installed: false, content, message: content.trimEnd() };
    mkdirSync(stateFolder(context.env), { recursive: true, mode: 0o700 });
    manager.install(content, service);
    return {
      ...where,
      installed: true,
      content,
      message: `The watchdog now runs under ${kind}. Check it with: handoff-steward doctor`,
    };
  },
  text: ({ message }) => message,
});

export const operations = [installService];
