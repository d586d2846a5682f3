import type { Transaction } from "../store/transaction.ts";

/** Passes one author's claims, open dispatches and unread messages to another. Returns their ids. */
export function passOn(_tx: Transaction, _from: string, _to: string): string[] {
  return [];
}
