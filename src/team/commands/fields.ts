/** The fields that the team's commands have in common. */
import * as z from "zod/mini";
import * as field from "../../text/fields.ts";
import { PRIORITIES } from "../tasks/fold.ts";

export const LONGEST_TITLE = 500;
const MOST_PROOFS = 100;

/** A repeatable flag whose values may also be joined by commas. */
export function several<Item>(
  item: z.ZodMiniType<Item>,
  help: string,
): z.ZodMiniOptional<z.ZodMiniType<Item[]>> {
  const apart = (value: unknown): unknown[] => {
    const parts =
      typeof value === "string" ? value.split(/[,，、;]/).filter((part) => part.trim()) : [];
    // An empty value is kept, to be refused: it is likely a script's unset variable, and a
    // dependency would be lost.
    return parts.length > 0 ? parts : [value];
  };
  const split = z.transform((value: unknown): unknown => [value].flat().flatMap(apart));
  return z.optional(z.pipe(split, field.described(z.array(item), help) as z.ZodMiniType<Item[]>));
}

export function limit(usual: number): z.ZodMiniOptional<z.ZodMiniType<number>> {
  return z.optional(field.whole(`At most this many; ${usual} by default`, 1, 1000));
}

export function title(help: string): z.ZodMiniString<string> {
  return field.described(field.text(help).check(z.maxLength(LONGEST_TITLE)), help);
}

export function proofs(
  item: z.ZodMiniString<string>,
): z.ZodMiniOptional<z.ZodMiniArray<z.ZodMiniString<string>>> {
  const help = z.globalRegistry.get(item)?.description ?? "";
  return z.optional(field.described(z.array(item).check(z.maxLength(MOST_PROOFS)), help));
}

export const id = field.id("The task");
export const after = z.optional(field.id("Where the page starts: the `next` of the one before"));
export const request_id = z.optional(
  field.label("Sending the same one again returns the first result"),
);
export const claim = z.optional(
  field.whole("The number that your claim was given; it tells namesakes apart", 1),
);
export const wrote = proofs(field.path("A file that you wrote, as PATH or PATH@SHA256"));
export const check = proofs(
  field.text("A shell command that must pass first; on the command line only"),
);

export const plan = {
  description: z.optional(field.anyText("What the task involves")),
  priority: z.optional(field.oneOf(PRIORITIES, "How urgent it is")),
  phase: z.optional(field.spelt(field.label("A free label, such as a milestone"))),
  gate: field.flag("Work behind it waits until somebody else passes it"),
  ref: proofs(field.label("An id in another system")),
};

export const assign = z.optional(field.label("Whom it is for; codex reaches codex:session-1"));
export const blocked_by = several(field.id(""), "Tasks that must be done first");
