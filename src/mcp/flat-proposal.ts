/** Models send a proposal as `add` takes it: `text`, `key` and the rest beside `section`. */
import type * as z from "zod/mini";
import { proposalSchema } from "../document/parse-proposal.ts";
import { core } from "../text/fields.ts";
import { isRecord } from "../text/json.ts";
import { decoded } from "./stringified.ts";
import type { Arguments } from "./tool.ts";

const CONTENT = proposalSchema.shape.content;
const FIELDS = Object.keys((core(CONTENT) as z.ZodMiniObject).shape);

/** In an append these name no entry of ours, and stay the unknown fields that they are. */
const TARGETING = ["id", "old", "new"];

/** Moves such fields into `content`, where it does not have them already. */
export function nested(given: Arguments): Arguments {
  const sent = decoded(CONTENT, given.content ?? {}, "content");
  const content = typeof sent === "string" ? { text: sent } : sent;
  if (!isRecord(content)) return given;
  const appends = (given.operation ?? "append") === "append";
  const { inner = [], outer = [] } = Object.groupBy(Object.entries(given), ([name]) =>
    FIELDS.includes(name) && content[name] == null && !(appends && TARGETING.includes(name))
      ? "inner"
      : "outer",
  );
  if (inner.length === 0) return given;
  return { ...Object.fromEntries(outer), content: { ...content, ...Object.fromEntries(inner) } };
}
