/** The exit codes that programs depend on. */
export const EXIT = { done: 0, failed: 1, badInput: 2, held: 3, refused: 4 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** An error has a stable code, says what happened, and hints at the next command. */
export class StewardError extends Error {
  override readonly name = "StewardError";
  readonly exit: ExitCode;
  readonly code: string;
  readonly hint: string;
  /** Further fields of the error's JSON, such as who holds a claim. */
  readonly details: Readonly<Record<string, unknown>>;

  // No parameter properties: the page loads this module, with its types only stripped.
  constructor(
    exit: ExitCode,
    code: string,
    message: string,
    hint: string,
    details: Record<string, unknown> = {},
  ) {
    super(message);
    this.exit = exit;
    this.code = code;
    this.hint = hint;
    this.details = details;
  }

  toJSON(): { error: { code: string; message: string; hint: string } } {
    return { error: { ...this.details, code: this.code, message: this.message, hint: this.hint } };
  }
}

type MakeError = (
  code: string,
  message: string,
  hint: string,
  details?: Record<string, unknown>,
) => StewardError;

/** The disk, the network or the store let us down. */
export const failure: MakeError = (...parts) => new StewardError(EXIT.failed, ...parts);

/** The caller's input is wrong, and nothing was written. */
export const badInput: MakeError = (...parts) => new StewardError(EXIT.badInput, ...parts);

/** The input is well formed, but a rule says no. */
export const refusal: MakeError = (...parts) => new StewardError(EXIT.refused, ...parts);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string"
    ? error.code
    : undefined;
}

/** For a file that we can do without, as where a sandbox forbids it. Other faults are thrown. */
export function unlessForbidden<Result>(use: () => Result): Result | undefined {
  try {
    return use();
  } catch (error) {
    if (systemCode(error)?.startsWith("E")) return undefined;
    throw error;
  }
}

/** Gives any thrown value the form that a front door reports. */
export function explain(error: unknown): StewardError {
  if (error instanceof StewardError) return error;
  switch (systemCode(error)) {
    case "ENOSPC":
    case "EDQUOT":
    case "EFBIG":
      return failure("disk_full", messageOf(error), "Free some space, then run the command again.");
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return failure(
        "read_only",
        messageOf(error),
        "Allow access to that path, then run the command again.",
      );
    default:
      return failure(
        "unexpected",
        messageOf(error),
        "Check the store with: handoff-steward verify",
      );
  }
}
