/** Credentials that cannot be mistaken for anything else. Any others are left to `redact`. */
import { badInput } from "../system/errors.ts";

const SHAPES: Record<string, string> = {
  "a private key": "-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^-]*",
  "an AWS access key": "(?:AKIA|ASIA)[0-9A-Z]{16}\\b",
  "a GitHub token": "(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\\w{50,})",
  "a GitLab token": "glpat-[\\w-]{20,}",
  "a Slack token": "xox[abprs]-\\d[\\w-]{15,}",
  "a Stripe key": "[sr]k_live_[A-Za-z0-9]{20,}",
  "a Google API key": "AIza[\\w-]{35}",
  "an npm token": "npm_[A-Za-z0-9]{36}",
  "a Hugging Face token": "hf_[A-Za-z0-9]{34,}",
  "a model provider's API key": "sk-(?:(?:ant|proj|svcacct|or)-[\\w-]{32,}|[A-Za-z0-9]{40,})",
};

const ANY_SHAPE = new RegExp(`(?<![A-Za-z0-9])(?:(${Object.values(SHAPES).join(")|(")}))`, "g");

export const ERASED = "[redacted]";

/** A placeholder such as "ollama", which keyless servers are given, is no secret. */
function realKeys(ownKeys: readonly string[]): string[] {
  return ownKeys.filter((key) => key.length >= 20 || (key.length >= 8 && /[^a-z]/i.test(key)));
}

/** What kind of credential the text holds, if any. */
export function findSecret(text: string, ownKeys: readonly string[] = []): string | undefined {
  if (realKeys(ownKeys).some((key) => text.includes(key))) return "your judge's API key";
  const [match] = text.matchAll(ANY_SHAPE);
  return match && Object.keys(SHAPES)[match.slice(1).findIndex(Boolean)];
}

/** Throws if any text within the value holds a credential. */
export function refuseSecrets(value: unknown, ownKeys: readonly string[]): void {
  const kind = findSecret(JSON.stringify(value).replace(/\\[nrt]/g, " "), ownKeys);
  if (!kind) return;
  throw badInput(
    "secret",
    `The text holds ${kind}, so nothing was recorded.`,
    "Name the variable or file that holds the credential instead of its value.",
  );
}

/** For text that must be kept although nobody can be asked to correct it. */
export function maskSecrets(text: string, ownKeys: readonly string[]): string {
  return realKeys(ownKeys).reduce(
    (rest, key) => rest.replaceAll(key, ERASED),
    text.replace(ANY_SHAPE, ERASED),
  );
}
