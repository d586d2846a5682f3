import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { badInput } from "../system/errors.ts";

/** One line from the person at the terminal. Ctrl-C and Ctrl-D end the command. */
export async function askPerson(question: string, { unseen = false } = {}): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({
    input: process.stdin,
    output: unseen ? nowhere : process.stderr,
    terminal: true,
  });
  const left = Promise.withResolvers<undefined>();
  terminal.once("close", () => left.resolve(undefined));
  if (unseen) process.stderr.write(question);
  try {
    const line = await Promise.race([
      terminal.question(question).catch(() => undefined),
      left.promise,
    ]);
    if (line === undefined) throw badInput("cancelled", "Cancelled.", "Nothing was changed.");
    return line;
  } finally {
    terminal.close();
    if (unseen) process.stderr.write("\n");
  }
}
