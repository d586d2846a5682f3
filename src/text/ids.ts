/** Reading names and ids as people type them. */

/** Finds a name as people type it: "Next Actions" and "next-actions" are both `next_actions`. */
export function matchName<Name extends string>(
  typed: string,
  names: readonly Name[],
): Name | undefined {
  const squeeze = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, "");
  return names.find((name) => squeeze(name) === squeeze(typed));
}

/** Reads an id as people type it: "d1" and "D-01" are both `D-1`. */
export function parseId(typed: string): string | undefined {
  const [, letter, number] = /^([a-z])-?(\d{1,12})$/i.exec(typed.trim()) ?? [];
  return letter && `${letter.toUpperCase()}-${Number(number)}`;
}

/** 7 for `D-7`, and 0 for an id that has no number, such as `goal`. */
export function numberOf(id: string): number {
  return Number(id.slice(2)) || 0;
}
