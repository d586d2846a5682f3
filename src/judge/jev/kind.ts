import { variable } from "../../system/environment.ts";
import type { JudgeKind } from "../kind.ts";
import { readUserFile, userFilePath } from "../user-files.ts";
import { findKey, isJevConfigured, KEY_FILE } from "./key.ts";

const LOGIN = "handoff-steward login";

export const jev: JudgeKind<"jev"> = {
  name: "jev",
  title: "Jev",
  note: "The judge is Jev: proposals, and the entries that they are compared with, are sent to it.",
  unjudged: "hold",
  variables: {
    plain: ["TYPESAFE_BASE_URL", "TYPESAFE_DEFAULT_MODEL"],
    secret: ["TYPESAFE_API_KEY"],
  },
  keys: (env) => [findKey(env) ?? []].flat(),
  isDefault: isJevConfigured,
  setup(env) {
    if (!isJevConfigured(env)) return { ready: false, detail: "Jev has no key.", fix: LOGIN };
    const saved = readUserFile(env, KEY_FILE);
    const unsaved = saved
      ? ""
      : `, which a service or an editor may not inherit (${LOGIN} saves it)`;
    if (variable(env, "TYPESAFE_API_KEY"))
      return { ready: true, detail: `From TYPESAFE_API_KEY${unsaved}.` };
    if (saved) return { ready: true, detail: `From ${userFilePath(env, KEY_FILE)}.` };
    return {
      ready: true,
      detail: "None, but TYPESAFE_BASE_URL names a server, which may need none.",
    };
  },
  login: {
    file: KEY_FILE,
    next:
      "New stores now use Jev. Switch an existing one with: " +
      "handoff-steward config set judge jev",
    collect: (_, user) => user.key("TypeSafe API key", "TYPESAFE_API_KEY"),
  },
  open: async (env, model) => (await import("./judge.ts")).createJevJudge(env, { model }),
};
