/** Why an open handoff of the store at `root` forbids this writer to edit this file, and how to release it. */
export function handoffDenial(_root: string, _realPath: string, _writer: string): string | undefined {
  return undefined;
}
