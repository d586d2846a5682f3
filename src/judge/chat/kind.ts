import { variable } from "../../system/environment.ts";
import { badInput } from "../../system/errors.ts";
import type { JudgeKind } from "../kind.ts";
import { CHAT_FILE, findServer, isWebAddress, savedServer } from "./server.ts";

const LOGIN = "handoff-steward login --judge chat";

export const chat: JudgeKind<"chat"> = {
  name: "chat",
  title: "your chat server",
  note:
    "The judge is your chat server: each new decision, dead end, finding or next action " +
    "is sent to it, with the goal and the live decisions, dead ends and findings. " +
    "So are the files that you import.",
  unjudged: "review_later",
  needsConsent: true,
  variables: { plain: ["HANDOFF_CHAT_URL", "HANDOFF_CHAT_MODEL"], secret: ["HANDOFF_CHAT_KEY"] },
  keys(env) {
    const saved = savedServer(env);
    const passwords = [variable(env, "HANDOFF_CHAT_URL"), saved.url].map(
      (url) => url && URL.parse(url)?.password,
    );
    return [variable(env, "HANDOFF_CHAT_KEY"), saved.key, ...passwords].flatMap((key) => key || []);
  },
  setup(env) {
    const { url, key } = findServer(env);
    const fix = `${LOGIN}, or set HANDOFF_CHAT_URL and HANDOFF_CHAT_MODEL`;
    if (!url) return { ready: false, detail: "No chat server is named.", fix };
    if (!isWebAddress(url))
      return { ready: false, detail: "HANDOFF_CHAT_URL is not an http or https URL.", fix };
    return {
      ready: true,
      detail: `The server is ${new URL(url).origin}, ${key ? "with a" : "with no"} key.`,
    };
  },
  login: {
    file: CHAT_FILE,
    next: "Switch a store to it with: handoff-steward config set judge chat",
    async collect(env, user) {
      const url = await user.value(
        "url",
        "The server's URL, ending in /v1",
        variable(env, "HANDOFF_CHAT_URL"),
      );
      if (!isWebAddress(url)) {
        throw badInput(
          "bad_input",
          "That is not an http or https URL.",
          "It looks like http://localhost:11434/v1",
        );
      }
      const model = await user.value("model", "The model", variable(env, "HANDOFF_CHAT_MODEL"));
      const typed = await user.key("Its API key, if it needs one", "HANDOFF_CHAT_KEY", {
        optional: true,
      });
      return JSON.stringify({ url, model, key: typed || variable(env, "HANDOFF_CHAT_KEY") });
    },
  },
  open: async (env, model) => (await import("./model.ts")).createChatModel(env, model),
};
