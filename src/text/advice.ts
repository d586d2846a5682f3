/**
 * One of our own messages, apart from its last sentence if that names a command. A headline on the
 * page takes only the first part.
 */
export function splitAdvice(message: string): [statement: string, advice: string] {
  const command = message.lastIndexOf("handoff-steward ");
  const end = command < 0 ? -1 : message.lastIndexOf(". ", command);
  return end < 0 ? [message, ""] : [message.slice(0, end + 1), message.slice(end + 2)];
}
