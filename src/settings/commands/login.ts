import { isatty } from "node:tty";
import * as z from "zod/mini";
import type { Login, LoginDialogue } from "../../judge/kind.ts";
import { HOSTED, JUDGES, requireJudge } from "../../judge/kinds.ts";
import { deleteUserFile, saveUserFile, userFilePath } from "../../judge/user-files.ts";
import { askPerson } from "../../operations/ask-person.ts";
import { readInput } from "../../operations/input-file.ts";
import { defineOperation } from "../../operations/operation.ts";
import type { Environment } from "../../system/environment.ts";
import { badInput } from "../../system/errors.ts";
import * as field from "../../text/fields.ts";

const WITH_LOGIN = JUDGES.filter(({ login }) => login).map(({ name }) => name);

function dialogue(env: Environment, flags: { url?: string; model?: string }): LoginDialogue {
  return {
    async value(flag, question, known) {
      const value =
        flags[flag] ?? known ?? (isatty(0) ? (await askPerson(`${question}: `)).trim() : "");
      if (value) return value;
      throw badInput("bad_input", `The ${flag} is missing.`, `Give it with --${flag}.`);
    },
    // The key is never an argument, which other users and the shell's history could read.
    async key(question, variable, { optional } = { optional: false }) {
      const typed = isatty(0)
        ? askPerson(`${question} (not shown): `, { unseen: true })
        : readInput(env, "-", 1 << 20);
      // People paste the line from their shell profile as often as the key alone.
      const key = (await typed)
        .trim()
        .replace(new RegExp(`^(?:export\\s+)?${variable}\\s*=\\s*`), "")
        .replace(/^(["'])(.*)\1$/, "$2");
      if (/^[\x21-\x7e]{1,1000}$/.test(key) || (optional && !key)) return key;
      const message = "That is not a key: it is empty, or has spaces or unusual characters.";
      throw badInput("bad_key", message, "Paste the key alone.");
    },
  };
}

export const login = defineOperation({
  name: "login",
  summary: "Save a judge's key for this user, and a chat server's address",
  details:
    "It asks for the key, or reads it from standard input, " +
    "and saves it in a file that only you can read.",
  examples: [
    "login",
    "login < key.txt",
    "login --judge chat --url http://localhost:11434/v1 --model qwen3",
    "login --forget",
  ],
  input: z.object({
    judge: z.optional(field.oneOf(WITH_LOGIN, `The judge; ${HOSTED.name} by default`)),
    url: z.optional(field.path("A chat server's URL, ending in /v1")),
    model: z.optional(field.label("The model that a chat server is asked for")),
    forget: field.flag("Delete what was saved"),
  }),
  access: "write",
  skipsCatchUp: true,
  doors: ["cli"],
  async run({ judge = HOSTED.name, forget, ...flags }, { env }) {
    const { file, next, collect } = requireJudge(judge).login as Login;
    const path = userFilePath(env, file);
    if (forget) {
      deleteUserFile(env, file);
      return { saved: false, path, message: "The saved key is deleted." };
    }
    if (judge === HOSTED.name && (flags.url || flags.model)) {
      const others = WITH_LOGIN.filter((name) => name !== judge).join(" or ");
      throw badInput(
        "bad_usage",
        `${HOSTED.title} takes neither --url nor --model.`,
        `Add --judge ${others}.`,
      );
    }
    saveUserFile(env, file, await collect(env, dialogue(env, flags)));
    return { saved: true, path, message: `Saved it in ${path}. ${next}` };
  },
  text: ({ message }) => message,
});

export const operations = [login];
