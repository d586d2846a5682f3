export async function runHook(_args: readonly string[]): Promise<number> {
  return 0;
}
