/** Standard output and error, written directly: setting up `process.stdout` slows every start. */
import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import { type Environment, variable } from "../system/environment.ts";
import { type StewardError, systemCode } from "../system/errors.ts";
import { createStyle, type Style } from "./style.ts";
import { visible } from "./text.ts";

export const STDOUT = 1;
export const STDERR = 2;

/** Returns false once the reader has gone, as `head` does. */
export function write(descriptor: number, text: string): boolean {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if (systemCode(error) === "EPIPE") return false;
      if (systemCode(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
  return true;
}

export function styleFor(descriptor: number, env: Environment): Style {
  return createStyle(
    isatty(descriptor) && !variable(env, "NO_COLOR") && variable(env, "TERM") !== "dumb",
  );
}

export function jsonLine(value: unknown): string {
  return `${visible(JSON.stringify(value))}\n`;
}

/** All that goes to standard error. */
export class Remarks {
  private progressShown = false;

  constructor(
    private readonly env: Environment,
    private readonly json: boolean,
  ) {}

  /** One line that rewrites itself, on a terminal only. */
  progress(message: string): void {
    if (isatty(STDERR)) this.progressShown = write(STDERR, `\r\x1b[K${visible(message)}`);
  }

  clearProgress(): void {
    if (this.progressShown) write(STDERR, "\r\x1b[K");
    this.progressShown = false;
  }

  warning(warning: string): void {
    const { warn } = styleFor(STDERR, this.env);
    write(STDERR, this.json ? jsonLine({ warning }) : `${warn("Warning:")} ${visible(warning)}\n`);
  }

  error(error: StewardError): void {
    const { bad, dim } = styleFor(STDERR, this.env);
    this.clearProgress();
    write(
      STDERR,
      this.json
        ? jsonLine(error)
        : `${bad("Error:")} ${visible(error.message)}\n${dim(visible(error.hint))}\n`,
    );
  }
}
