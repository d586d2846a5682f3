/**
 * The address holds what a view shows, as #/tab/part?name=value, so that a reload, Back and a
 * copied link all lead to the same place.
 */

export interface Address {
  readonly tab: string;
  /** E-1 in #/escalations/E-1. */
  readonly part: string | undefined;
  readonly params: URLSearchParams;
}

/** A parameter that is undefined or empty is left out. */
export type AddressParams = Record<string, string | number | undefined>;

/** Fired on the window by `setParams`, since the history API fires nothing. */
export const PARAMS_CHANGED = "paramschange";

export function address(hash: string = location.hash): Address {
  const [path = "", ...query] = hash.split("?");
  const [, tab = "", part] = path.split("/");
  return { tab, part: part || undefined, params: new URLSearchParams(query.join("?")) };
}

export function param(name: string): string | undefined {
  return address().params.get(name) || undefined;
}

/** A count, such as how many rows are shown. Whatever is no count gives `fallback`. */
export function countParam(name: string, fallback: number): number {
  const number = Number(param(name));
  return Number.isSafeInteger(number) && number > 0 ? number : fallback;
}

/** The parameters as they stand, to carry along in a link: `hrefOf(tab, id, currentParams())`. */
export function currentParams(): AddressParams {
  return Object.fromEntries(address().params);
}

export function hrefOf(tab: string, part?: string, params: AddressParams = {}): string {
  const given = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return `#/${tab}${part ? `/${part}` : ""}${query.size > 0 ? `?${query}` : ""}`;
}

/**
 * Changes these parameters, keeps the others, and has the view read and drawn again where it
 * stands. "push" makes a step that Back undoes; typing and "show more" replace.
 */
export function setParams(changes: AddressParams, mode: "push" | "replace" = "replace"): void {
  const { tab, part } = address();
  const href = hrefOf(tab, part, { ...currentParams(), ...changes });
  if (mode === "push") history.pushState(null, "", href);
  else history.replaceState(history.state, "", href);
  dispatchEvent(new Event(PARAMS_CHANGED));
}
