/** What `init`, `join` and `config set` do when the user names a judge. */

import { recordConsent } from "../judge/consent.ts";
import { JUDGE_NAMES, type JudgeName, requireJudge } from "../judge/kinds.ts";
import type { Context } from "../operations/context.ts";
import { identityOf } from "../store/identity.ts";
import type { Store } from "../store/store.ts";
import * as field from "../text/fields.ts";
import { settingsOf } from "./fold.ts";

export function judgeField(help: string): ReturnType<typeof field.oneOf<JudgeName>> {
  return field.oneOf(JUDGE_NAMES, help);
}

/** Records this machine's consent, and returns warnings about what the judge still lacks. */
export function agreeToJudge(context: Context, store: Store, name: JudgeName): string[] {
  const { env } = context;
  const kind = requireJudge(name);
  const { store_id, settings } = store.read((sql) => ({
    ...identityOf(sql),
    settings: settingsOf(sql),
  }));
  const command = `handoff-steward config set judge ${name}`;
  if (settings.judge !== name)
    return [`The store's judge is ${settings.judge}. To switch it: ${command}`];
  // Over MCP the caller is a model, and it is the user's money.
  if (kind.needsConsent && context.door === "mcp")
    return [`It is not asked until the user agrees with: ${command}`];
  recordConsent(env, store_id, kind);
  const setup = kind.setup(env);
  if (setup.ready) return [];
  const meanwhile =
    settings.unjudged === "hold" ? "every proposal will be held" : "the built-in rules decide";
  return [`${setup.detail} Until that is mended, ${meanwhile}. To mend it: ${setup.fix}`];
}
