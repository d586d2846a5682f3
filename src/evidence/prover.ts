/** Trying evidence: a command's exit code, a file, a URL. */
import { existsSync } from "node:fs";
import { ABSENT, type Proof, UNREADABLE } from "../handoff/record.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../handoff/request.ts";
import type { Session } from "../handoff/session.ts";
import { absolute, type Place } from "../handoff/workspace/place.ts";
import { messageOf } from "../system/errors.ts";
import { realPath } from "../system/paths.ts";
import { runCommand } from "./command.ts";
import { digestOf } from "./digest.ts";
import { isSound, refuseMasked } from "./masking.ts";

const LONGEST_PATH = 4096;
const RUN = /^run:\s*/;
const URL_SHAPE = /^https?:\/\/\S+$/i;
const PINNED = /^(.+)@(?:sha256:)?([0-9a-f]{64})$/is;
/** `:12`, `:12-30` or `#L12` after a file's name. */
const POSITION = /(?::\d+(?:[-:]\d+)?|#[\w-]+)$/;

/** Refuses masked commands among the evidence, before any of it is run. */
export function refuseMaskedEvidence(evidence: readonly string[]): void {
  for (const typed of evidence) if (RUN.test(typed)) refuseMasked(typed.replace(RUN, ""));
}

export class Prover {
  /** Each command is run, and each URL requested, once. */
  private readonly tried = new Map<string, Proof>();

  constructor(
    private readonly session: Session,
    private readonly place: Place,
    private readonly folder: string,
    private readonly seconds = DEFAULT_TIMEOUT_SECONDS,
  ) {}

  /** Runs the command or requests the URL, if this caller may. */
  async attempt(kind: "command" | "url", value: string): Promise<Proof> {
    if (!this.session.mayRun) this.tried.set(value, { kind, value, status: "not_run" });
    const proof =
      this.tried.get(value) ??
      (await (kind === "url"
        ? this.request(value)
        : runCommand(this.session, value, this.folder, this.seconds)));
    this.tried.set(value, proof);
    return proof;
  }

  /**
   * Evidence from the caller's own hand: a URL, a command marked `run:`, the check again, or else a
   * file.
   */
  async given(typed: string): Promise<Proof> {
    if (RUN.test(typed)) return this.attempt("command", typed.replace(RUN, ""));
    if (URL_SHAPE.test(typed)) return this.attempt("url", typed);
    return this.tried.get(typed) ?? this.file(typed, this.place.base);
  }

  /** Evidence in somebody else's words: a file is looked at, and nothing is run or requested. */
  stored(typed: string): Proof {
    const value = typed.replace(RUN, "");
    const known = this.tried.get(value);
    if (known) return known;
    if (RUN.test(typed))
      return { kind: isSound(value) ? "command" : "other", value, status: "not_run" };
    if (URL_SHAPE.test(value)) return { kind: "url", value, status: "not_run" };
    const proof = this.file(value, this.place.worktree);
    const looksLikePath = /^\S*[./]\S*$/.test(value) || PINNED.test(value);
    return proof.status === "passed" || looksLikePath
      ? proof
      : { kind: "other", value, status: "not_run" };
  }

  private file(typed: string, base: string): Proof {
    const [, name = typed, pinned] = PINNED.exec(typed) ?? [];
    if (name.length > LONGEST_PATH || name.includes("\0"))
      return { kind: "other", value: typed, status: "not_run" };
    const locate = (path: string): string => absolute(this.session.env, base, path);
    const value = realPath(
      [name, name.replace(POSITION, "")].map(locate).find(existsSync) ?? locate(name),
    );
    const sha256 = digestOf(value);
    const failed = (result: string): Proof => ({ kind: "file", value, status: "failed", result });
    if (sha256 === ABSENT)
      return failed(`There is no such file.${/\s/.test(name) ? " Mark a command with run:" : ""}`);
    if (sha256 === UNREADABLE) return failed("It cannot be read.");
    if (pinned && pinned.toLowerCase() !== sha256)
      return failed(`Its SHA-256 is ${sha256}, not ${pinned}.`);
    return { kind: "file", value, status: "passed", sha256 };
  }

  private async request(value: string): Promise<Proof> {
    const ask = async (method: string): Promise<number> => {
      const response = await fetch(value, { method, redirect: "manual", signal });
      await response.body?.cancel();
      return response.status;
    };
    const signal = AbortSignal.timeout(Math.ceil(this.seconds * 1000));
    try {
      if (!URL_SHAPE.test(value)) throw new Error("It is not an http or https URL.");
      const first = await ask("HEAD");
      const code = [405, 501].includes(first) ? await ask("GET") : first;
      return {
        kind: "url",
        value,
        status: code < 400 ? "passed" : "failed",
        result: `HTTP ${code}`,
      };
    } catch (error) {
      return { kind: "url", value, status: "failed", result: messageOf(error) };
    }
  }
}

/** Something must bear a claim out, and nothing may speak against it. */
export function bearsOut(proofs: readonly Proof[]): boolean {
  return (
    proofs.some(({ status }) => status === "passed") &&
    !proofs.some(({ status }) => status === "failed")
  );
}
