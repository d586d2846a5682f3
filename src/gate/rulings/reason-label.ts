/** A reason in words for a person, to whom `settled` would suggest that nothing is left to do. */
export function reasonLabel(reason: string): string {
  return reason === "settled" ? "needs approval" : reason.replaceAll("_", " ");
}
