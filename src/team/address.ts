/** Whom an address means. Addresses are typed by people, so their case does not count. */

/** As a message's address: every reader but the sender, now and later. */
export const EVERYBODY = "all";

/** The addresses that reach an author: for `codex:s1:sub`, itself, `codex:s1` and `codex`. */
export function addressesOf(author: string): string[] {
  const parts = author.toLowerCase().split(":");
  return parts.map((_, index) => parts.slice(0, index + 1).join(":"));
}

export function reaches(address: string, author: string): boolean {
  return addressesOf(author).includes(address.toLowerCase());
}

export function isAddressOf(address: string | undefined, author: string): boolean {
  return address?.toLowerCase() === author.toLowerCase();
}

/** Whether a message to this address is for this reader. */
export function hears(address: string, reader: string): boolean {
  return isAddressOf(address, EVERYBODY) || mailboxesOf(reader).includes(address.toLowerCase());
}

/**
 * A message is read once, so a subagent must not get at those for its session: only its own name
 * and its tool's count.
 */
export function mailboxesOf(author: string): [own: string, tool: string] {
  return [author.toLowerCase(), addressesOf(author)[0] as string];
}
