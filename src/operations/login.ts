import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { isatty } from "node:tty";
import * as z from "zod/mini";
import * as field from "../document/fields.ts";
import type { Environment } from "../environment.ts";
import { badInput } from "../errors.ts";
import { forgetKey, keyPath, saveKey } from "../judge/jev/key.ts";
import { readInput } from "./input-file.ts";
import { defineOperation } from "./operation.ts";

const SWITCH = "New stores now use Jev. Switch an existing one with: handoff-steward config set judge jev";

/** The key is never an argument, which other users and the shell's history could read. */
async function askForKey(env: Environment): Promise<string> {
  if (!isatty(0)) return readInput(env, "-", 1 << 20);
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: unseen, terminal: true });
  process.stderr.write("TypeSafe API key (not shown): ");
  try {
    return await terminal.question("");
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
}

export const login = defineOperation({
  name: "login",
  summary: "Save a TypeSafe API key for this user",
  details: "It asks for the key, or reads it from standard input, and saves it in a file that only you can read.",
  examples: ["login", "login < key.txt", "login --forget"],
  input: z.object({ forget: field.flag("Delete the saved key") }),
  access: "write",
  doors: ["cli"],
  async run({ forget }, { env }) {
    const path = keyPath(env);
    if (forget) {
      forgetKey(env);
      return { saved: false, path, message: "The saved key is deleted." };
    }
    // People paste the line from their shell profile as often as the key alone.
    const key = (await askForKey(env))
      .trim()
      .replace(/^(?:export\s+)?TYPESAFE_API_KEY\s*=\s*/, "")
      .replace(/^(["'])(.*)\1$/, "$2");
    if (!/^[\x21-\x7e]{1,1000}$/.test(key)) {
      throw badInput(
        "bad_key",
        "That is not a key: it is empty, or has spaces or unusual characters.",
        "Paste the key alone.",
      );
    }
    saveKey(env, key);
    return { saved: true, path, message: `Saved the key in ${path}. ${SWITCH}` };
  },
  text: ({ message }) => message,
});

export const operations = [login];
