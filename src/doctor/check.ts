import { explain } from "../system/errors.ts";

export interface Check {
  name: string;
  ok: boolean;
  /** What was found. A failure ends with its fix. */
  detail: string;
  /** Whether its failure fails the whole examination. The others are warnings. */
  required: boolean;
}

export type Finding = Omit<Check, "name">;

export function sound(detail: string, required = true): Finding {
  return { ok: true, detail, required };
}

export function fault(problem: string, fix: string, required = true): Finding {
  return { ok: false, detail: `${problem} Fix: ${fix}`, required };
}

export function warning(problem: string, fix: string): Finding {
  return fault(problem, fix, false);
}

/** A check that throws has failed, and does not stop the others. */
export async function examine(
  name: string,
  look: () => Finding | Promise<Finding>,
): Promise<Check> {
  try {
    return { name, ...(await look()) };
  } catch (thrown) {
    const { message, hint } = explain(thrown);
    return { name, ...fault(message, hint) };
  }
}
