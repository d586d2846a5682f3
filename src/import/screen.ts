/** Looks through the files for what should not enter a shared log. */

import { badInput } from "../system/errors.ts";
import { findSecret } from "../text/secrets.ts";
import type { Source } from "./part.ts";

const PERSONAL: Record<string, RegExp> = {
  "an e-mail address":
    /(?<=\w)(?<!\bgit)@(?!example\.)[a-z][a-z\d-]*(?:\.[a-z\d-]+)*\.(?!png|jpe?g|svg)[a-z]{2,}\b/i,
  "a home folder": /(?<![\w.])(?:\/(?:home|Users)\/|[A-Z]:\\+Users\\+)\w/,
  "a private IP address":
    /(?<![\d.])(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}(?![\d/])/,
};

function placesOf(sources: readonly Source[], holds: (text: string) => unknown): string[] {
  return sources
    .filter(({ text }) => holds(text))
    .flatMap(({ file, text }) =>
      text.split("\n").flatMap((line, index) => (holds(line) ? `${file}:${index + 1}` : [])),
    );
}

function some(places: readonly string[]): string {
  return (
    places.slice(0, 3).join(", ") + (places.length > 3 ? ` and ${places.length - 3} more` : "")
  );
}

/** Refuses a credential, naming its line. Returns warnings about personal data. */
export function screen(sources: readonly Source[], ownKeys: readonly string[]): string[] {
  const [kind] = sources.flatMap(({ text }) => findSecret(text, ownKeys) ?? []);
  if (kind) {
    const where = some(placesOf(sources, (text) => findSecret(text, ownKeys)));
    const hint = "Take the credential out of the file, then import it again.";
    throw badInput("secret", `There is ${kind} at ${where}, so nothing was imported.`, hint);
  }
  return Object.entries(PERSONAL).flatMap(([what, shape]) => {
    const places = placesOf(sources, (text) => shape.test(text));
    if (places.length === 0) return [];
    return `There is ${what} at ${some(places)}. To erase an entry from the log: handoff-steward redact ID`;
  });
}
