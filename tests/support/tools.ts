/**
 * Whether to skip the tests that need a tool. Under CI they are never skipped: a run that passes
 * there must have run everything.
 */
export function lacks(tool: string, found: unknown) {
  if (found) return false;
  if (process.env.CI === "true") throw new Error(`${tool} is missing, and CI skips no test.`);
  console.warn(`${tool} is missing, so the tests that need it are skipped.`);
  return true;
}
