/**
 * A package as a file: a first line with a checksum, the Markdown, then the record and any patch in
 * comments. No user's words ever start a line, so they cannot pass for one of these.
 */

import { closeSync, lstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { runtime } from "#runtime";
import { isDatabaseFile } from "../evidence/files.ts";
import { badInput, messageOf } from "../system/errors.ts";
import { DRAFT_SUFFIX, isFile } from "../system/files.ts";
import { parse } from "../text/fields.ts";
import { decode, oneLine, visible } from "../text/text.ts";
import { type Handoff, handoffSchema, PACKAGE_FORMAT } from "./record.ts";
import { renderPackage } from "./render/package.ts";

export const PATCH_BYTES = 16 << 20;
const PACKAGE_BYTES = 64 << 20;

export const MARK = "<!-- handoff-steward package";
const FIRST_LINE = /^<!-- handoff-steward package format=(\d+) checksum=(\w+) -->/m;
const RECORD = /^<!-- handoff-steward record\b.*\s+(\{.*\})\s+-->/m;
const PATCH = /^<!-- handoff-steward patch\b.*\n([^>]*)-->/m;

export interface OpenedPackage {
  handoff: Handoff;
  patch: Buffer | undefined;
  /** Nothing but white space has changed since it was written. */
  intact: boolean;
}

/** Blind to white space, which editors, mail and git's line-end settings all change. */
function checksum(body: string): string {
  return runtime.sha256(body.replace(/\s+/g, ""));
}

export function seal(handoff: Handoff, patch?: Uint8Array): string {
  const record = visible(JSON.stringify(handoff)).replace(/(?<=--!?)>/g, "\\u003e");
  const packed =
    patch &&
    gzipSync(patch)
      .toString("base64")
      .replace(/.{120}/g, "$&\n");
  const body = [
    renderPackage(handoff),
    `<!-- handoff-steward record: the same facts for \`handoff verify\`. ` +
      `There is no need to read on.\n${record}\n-->`,
    ...(packed ? [`<!-- handoff-steward patch, gzip and base64\n${packed}\n-->`] : []),
  ].join("\n\n");
  const text = `${MARK} format=${PACKAGE_FORMAT} checksum=${checksum(body)} -->\n\n${body}\n`;
  if (Buffer.byteLength(text) <= PACKAGE_BYTES) return text;
  throw badInput(
    "too_large",
    `The package would be larger than ${PACKAGE_BYTES >> 20} MiB.`,
    "Hand over less.",
  );
}

const HINT =
  "Give the id of a handoff, or a file that `handoff create` wrote. " +
  "Other notes come in with `import`.";

export function unseal(given: string, source: string): OpenedPackage {
  const text = given.replace(/\r\n?/g, "\n");
  const [firstLine = "", format, sum] = FIRST_LINE.exec(text) ?? [];
  if (!format) throw badInput("not_a_package", `${source} is not a handoff package.`, HINT);
  if (Number(format) > PACKAGE_FORMAT) {
    throw badInput(
      "newer_format",
      `${source} is a package of format ${format}.`,
      "Upgrade handoff-steward.",
    );
  }
  const again = "Ask the sender for a whole copy.";
  const record = RECORD.exec(text)?.[1];
  const packed = PATCH.exec(text)?.[1];
  let parsed: unknown;
  let patch: Buffer | undefined;
  try {
    if (!record) throw new Error("the record at its end is missing");
    parsed = JSON.parse(record);
    patch = packed
      ? gunzipSync(Buffer.from(packed, "base64"), { maxOutputLength: PATCH_BYTES })
      : undefined;
  } catch (error) {
    throw badInput(
      "bad_package",
      `${source} is damaged: ${oneLine(messageOf(error), 120)}.`,
      again,
    );
  }
  const handoff = parse(handoffSchema, parsed, again, (path) => `In ${source}, ${path.join(".")}`);
  return { handoff, patch, intact: checksum(text.replace(firstLine, "")) === sum };
}

/** `path` has its links resolved. */
export function readPackage(path: string, encoding?: string): OpenedPackage {
  if (!isFile(path)) throw badInput("unreadable", `There is no file ${oneLine(path)}.`, HINT);
  if (isDatabaseFile(path))
    throw badInput("not_a_package", `${path} is not a handoff package.`, HINT);
  if (statSync(path).size > PACKAGE_BYTES) {
    throw badInput("too_large", `${path} is larger than ${PACKAGE_BYTES >> 20} MiB.`, HINT);
  }
  return unseal(decode(readFileSync(path), path, encoding), path);
}

/** The package at this path, if there is one. A link is the user's own, and never counts. */
export function packageAt(path: string): OpenedPackage | undefined {
  try {
    return isPackageFile(path) ? readPackage(path) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the file begins as ours do, or is one on its way to being written. */
export function isPackageFile(path: string): boolean {
  if (path.endsWith(DRAFT_SUFFIX)) return true;
  try {
    if (!/\.md$/i.test(path) || !lstatSync(path).isFile()) return false;
    const start = Buffer.alloc(MARK.length + 3);
    const descriptor = openSync(path, "r");
    readSync(descriptor, start);
    closeSync(descriptor);
    return start.includes(MARK);
  } catch {
    return false;
  }
}
