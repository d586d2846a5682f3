/** Giving a settings file back its first bytes once our entries are out of it. */
import { diffChars } from "diff";
import { runtime } from "#runtime";
import type { Mend } from "./receipts.ts";

/**
 * A mend is a little punctuation. Anything longer would be a copy of the user's settings, which we
 * do not keep.
 */
const MAX_EDIT_CHARACTERS = 400;

export function mendOf(stripped: string, original: string | undefined): Mend | undefined {
  if (stripped === original) return undefined;
  const sha256 = runtime.sha256(stripped);
  if (original === undefined) return { sha256, splices: null };
  let at = 0;
  const splices = diffChars(stripped, original, { maxEditLength: MAX_EDIT_CHARACTERS })?.flatMap(
    (part) => {
      const splice = {
        at,
        drop: part.removed ? part.value.length : 0,
        add: part.added ? part.value : "",
      };
      if (!part.removed) at += part.value.length;
      return part.added || part.removed ? splice : [];
    },
  );
  return splices && { sha256, splices };
}

/** The file as it was, if nobody else has changed it since; nothing if it did not exist. */
export function mended(stripped: string, mend: Mend | undefined): string | undefined {
  if (mend?.sha256 !== runtime.sha256(stripped)) return stripped;
  return mend.splices?.reduce(
    (text, { at, drop, add }) => text.slice(0, at) + add + text.slice(at + drop),
    stripped,
  );
}
