/**
 * What would break a program that was written against older declarations. Plain assignability is
 * too strict, as a result may gain union members, and too lax, as it lets `any`, `never` and a lost
 * optional field through.
 */
import { isKeyword, membersOf, type Shape } from "../../scripts/types/shapes.ts";

/** The program reads a result, and writes an input. */
type Use = "reads" | "writes";

const show = (shape) =>
  shape.name ??
  shape.word ??
  JSON.stringify(shape.value) ??
  shape.members?.map(show).join(" | ") ??
  (shape.fields ? `{ ${shape.fields.map(showField).join(", ")} }` : shape.kind);
const showField = ({ name, shape }) =>
  shape.kind === "literal" ? `${name}: ${show(shape)}` : name;
const familyOf = (shape) => (shape.kind === "literal" ? typeof shape.value : show(shape));

function compare(old: Shape, now: Shape, use: Use, path: string, outer: Shape[] = []): string[] {
  if (outer.includes(old)) return [];
  const inner = (a, b, step, how = use) => compare(a, b, how, path + step, [...outer, old]);
  const changed = [`${path}: ${show(old)} became ${show(now)}`];
  if (isKeyword(now, "any")) return isKeyword(old, "any") ? [] : changed;
  if (old.kind === "union" || now.kind === "union") {
    if (isKeyword(now, "unknown", "never")) return changed;
    return compareUnions(membersOf(old), membersOf(now), use, path, (a, b) =>
      compare(a, b, use, path, old.kind === "union" ? [...outer, old] : outer),
    );
  }
  if (use === "writes" && old.kind === "literal" && isKeyword(now, typeof old.value)) return [];
  if (old.kind !== now.kind || old.word !== now.word || old.value !== now.value) return changed;
  if (old.readonly !== now.readonly && now.readonly === (use === "reads"))
    return [`${path}: is ${now.readonly ? "now" : "no longer"} readonly`];
  switch (old.kind) {
    case "array":
      return inner(old.item, now.item, "[]");
    case "tuple":
      if (old.items.length !== now.items.length) return changed;
      return old.items.flatMap((item, at) => inner(item, now.items[at], `[${at}]`));
    case "builtin":
      return old.of.flatMap((item, at) => inner(item, now.of[at], ""));
    case "function": {
      const other = use === "reads" ? "writes" : "reads";
      const named = ({ parameters }) => parameters.map((one, at) => ({ ...one, name: `(${at})` }));
      return [
        ...compareFields(named(old), named(now), other, path, inner),
        ...inner(old.result, now.result, "()"),
      ];
    }
    case "object": {
      // `Record<string, never>` is an input with no fields yet.
      const hadRest = old.rest && !isKeyword(old.rest, "never");
      if (hadRest && !now.rest) return changed;
      return [
        ...compareFields(old.fields, now.fields, use, `${path}.`, (a, b, name) =>
          inner(a, b, `.${name}`),
        ),
        ...(hadRest ? inner(old.rest, now.rest, "[key]") : []),
      ];
    }
    default:
      return [];
  }
}

function compareFields(olds, nows, use, path, inner) {
  const kept = olds.flatMap(({ name, optional, shape }) => {
    const now = nows.find((field) => field.name === name);
    if (!now) return [`${path}${name}: is gone`];
    if (optional !== now.optional && now.optional === (use === "reads"))
      return [`${path}${name}: is now ${now.optional ? "optional" : "required"}`];
    const defined = (type) => membersOf(type).filter((one) => !isKeyword(one, "undefined"));
    const [before, after] = [shape, now.shape].map((type) =>
      optional && defined(type).length > 0 ? unionOf(defined(type)) : type,
    );
    return inner(before, after, name, use);
  });
  const demanded = nows.filter(
    ({ name, optional }) => use === "writes" && !optional && !olds.some((old) => old.name === name),
  );
  return [...kept, ...demanded.map(({ name }) => `${path}${name}: is new and required`)];
}

const unionOf = (members) => (members.length === 1 ? members[0] : { kind: "union", members });

function compareUnions(olds, nows, use, path, inner) {
  const matched = new Set();
  const lost = olds.flatMap((old) => {
    const tries = nows.map((now) => ({ now, breaks: inner(old, now) }));
    for (const { now, breaks } of tries) if (breaks.length === 0) matched.add(now);
    if (tries.some(({ breaks }) => breaks.length === 0)) return [];
    const like = tries.filter(({ now }) => now.kind === old.kind && isSameVariant(old, now));
    for (const { now } of like) matched.add(now);
    return like[0]?.breaks ?? [`${path}: lost ${show(old)}`];
  });
  if (use === "writes") return lost;
  const strangers = nows.filter((now) => !matched.has(now) && !isSibling(now, olds));
  return [...lost, ...strangers.map((now) => `${path}: may now be ${show(now)}`)];
}

/** Picks the member whose differences are worth reporting: the one with the same tag. */
function isSameVariant(old, now) {
  if (old.kind !== "object") return !["literal", "keyword"].includes(old.kind);
  const tags = old.fields.filter(({ shape }) => shape.kind === "literal").map(showField);
  return tags.every((tag) => now.fields.map(showField).includes(tag));
}

/** A result may gain a word among words, or an object with the fields that all others have. */
function isSibling(now, olds) {
  if (now.kind === "literal") return olds.some((old) => familyOf(old) === familyOf(now));
  const objects = olds.filter(({ kind }) => kind === "object");
  const has = ({ fields }, name) => fields.some((field) => field.name === name);
  if (now.kind !== "object" || objects.length === 0) return false;
  const common = objects[0].fields.filter(({ name }) => objects.every((old) => has(old, name)));
  return common.every(({ name }) => has(now, name));
}

/** Both are what `TypeReader.exportsOf` returns. */
export function breaksBetween(old, now): string[] {
  const breaks = ["values", "types"].flatMap((space) =>
    [...old[space]].flatMap(([name, shape]) => {
      const today = now[space].get(name);
      if (!today) return [`${name}: is gone`];
      const asResult = compare(shape, today, "reads", name);
      // A type's name does not say how it is used. Each method that mentions it does.
      const fitsAsInput = space === "types" && compare(shape, today, "writes", name).length === 0;
      return fitsAsInput ? [] : asResult;
    }),
  );
  return [...new Set(breaks)];
}
