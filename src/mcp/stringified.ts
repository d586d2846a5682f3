/** Models and hosts often send a list, an object or a switch as a string of JSON. */
import * as z from "zod/mini";
import { badInput } from "../system/errors.ts";
import { core } from "../text/fields.ts";
import { isRecord } from "../text/json.ts";

/**
 * Decodes such strings wherever the schema wants something other than text. A field that wants text
 * keeps it, whatever it looks like.
 */
export function decoded(schema: z.core.$ZodType, sent: unknown, name = ""): unknown {
  const wanted = core(schema);
  const value = typeof sent === "string" ? fromString(wanted, sent, name) : sent;
  if (wanted instanceof z.core.$ZodArray) {
    const item = (one: unknown): unknown => decoded(wanted._zod.def.element, one, name);
    return Array.isArray(value) ? value.map(item) : item(value);
  }
  if (!(wanted instanceof z.core.$ZodObject) || !isRecord(value)) return value;
  const { shape } = wanted._zod.def;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => {
      const known = Object.hasOwn(shape, key) && shape[key];
      return [key, known ? decoded(known, inner, name ? `${name}.${key}` : key) : inner];
    }),
  );
}

/** `[id].tsx` is a path and `{"retries": 3}` a note, so it must open like what is wanted. */
function fromString(wanted: z.core.$ZodType, sent: string, name: string): unknown {
  const text = sent.trim();
  if (wanted instanceof z.core.$ZodBoolean)
    return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : sent;
  if (wanted instanceof z.core.$ZodArray) {
    if (!/^\[\s*(["'{]|\]$)/.test(text)) return sent;
    return parsed(text) ?? refuse(name, "a list", "a list's item");
  }
  if (!(wanted instanceof z.core.$ZodObject) || !text.startsWith("{")) return sent;
  const isField = (key = ""): boolean => Object.hasOwn(wanted._zod.def.shape, key);
  const value = parsed(text);
  if (isRecord(value)) return Object.keys(value).some(isField) ? value : sent;
  return isField(/^\{\s*\\?["']?(\w+)\\?["']?\s*:/.exec(text)?.[1])
    ? refuse(name, "an object", "an object's text")
    : sent;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function refuse(name: string, kind: string, place: string): never {
  throw badInput(
    "bad_json",
    `${name} is a string that begins like ${kind}, but is not valid JSON.`,
    `Send ${kind}, not a string. To keep these very characters, send them as ${place}.`,
  );
}
