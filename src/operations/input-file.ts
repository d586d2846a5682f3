import { createReadStream, statSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod/mini";
import type { Environment } from "../system/environment.ts";
import { badInput, messageOf, StewardError } from "../system/errors.ts";
import * as field from "../text/fields.ts";
import { decode } from "../text/text.ts";

export const encodingField = z.optional(field.label("The file's encoding, if it is not UTF-8"));

export function sourceName(path: string): string {
  return path === "-" ? "Standard input" : path;
}

/**
 * Reads a file that the user named, or standard input for "-", and stops as soon as it is past
 * `limit` bytes.
 */
export async function readInput(
  env: Environment,
  path: string,
  limit: number,
  encoding?: string,
): Promise<string> {
  const text = env.inputs?.get(path) ?? (await readText(env, path, limit, encoding));
  env.inputs?.set(path, text);
  return text;
}

async function readText(
  env: Environment,
  path: string,
  limit: number,
  encoding?: string,
): Promise<string> {
  const source = sourceName(path);
  const tooLarge = badInput(
    "too_large",
    `${source} is larger than ${limit >> 20} MiB.`,
    "Split it into smaller files.",
  );
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    if (path !== "-" && statSync(resolve(env.cwd, path)).size > limit) throw tooLarge;
    for await (const chunk of path === "-"
      ? process.stdin
      : createReadStream(resolve(env.cwd, path))) {
      size += chunk.length;
      if (size > limit) throw tooLarge;
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof StewardError) throw error;
    throw badInput(
      "unreadable",
      `${source} cannot be read: ${messageOf(error)}`,
      "Give a file's path, or - for standard input.",
    );
  }
  return decode(Buffer.concat(chunks), source, encoding);
}
