/** Trying evidence of any kind, and recording what came of it: a command, a file, a URL. */
import { existsSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { messageOf, StewardError } from "../system/errors.ts";
import { expandHome, realPath } from "../system/paths.ts";
import { tidy } from "../text/text.ts";
import { type CheckRunner, runCheck } from "./command.ts";
import { checkPath, describeFault, type FileScope, splitHash } from "./files.ts";
import { isSound, refuseMasked } from "./masking.ts";
import { DEFAULT_TIMEOUT_SECONDS, type Proof } from "./proof.ts";

/** Of a command's output. Its end is where the error is. */
const KEPT_CHARACTERS = 4000;
const NOT_STARTED = 127;
const LONGEST_PATH = 4096;
const RUN = /^run:\s*/;
const URL_SHAPE = /^https?:\/\/\S+$/i;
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
    private readonly caller: CheckRunner & { mayRun: boolean },
    private readonly scope: FileScope,
    /** Where commands run. */
    private readonly folder: string,
    private readonly seconds = DEFAULT_TIMEOUT_SECONDS,
  ) {}

  /** Runs the command or requests the URL, if this caller may. */
  async attempt(kind: "command" | "url", value: string): Promise<Proof> {
    if (!this.caller.mayRun) this.tried.set(value, { kind, value, status: "not_run" });
    const proof =
      this.tried.get(value) ?? (await (kind === "url" ? this.request(value) : this.run(value)));
    this.tried.set(value, proof);
    return proof;
  }

  /** The caller's own evidence: a URL, a `run:` command, one already tried, or else a file. */
  async given(typed: string): Promise<Proof> {
    if (RUN.test(typed)) return this.attempt("command", typed.replace(RUN, ""));
    if (URL_SHAPE.test(typed)) return this.attempt("url", typed);
    return this.tried.get(typed) ?? this.file(typed, this.scope.from);
  }

  /** Evidence in somebody else's words: a file is looked at, and nothing is run or requested. */
  stored(typed: string): Proof {
    const value = typed.replace(RUN, "");
    const known = this.tried.get(value);
    if (known) return known;
    if (RUN.test(typed))
      return { kind: isSound(value) ? "command" : "other", value, status: "not_run" };
    if (URL_SHAPE.test(value)) return { kind: "url", value, status: "not_run" };
    const proof = this.file(value, this.scope.root);
    const looksLikePath = /^\S*[./]\S*$/.test(value) || splitHash(value).expected;
    return proof.status === "passed" || looksLikePath
      ? proof
      : { kind: "other", value, status: "not_run" };
  }

  private file(typed: string, base: string): Proof {
    const { path: name, expected } = splitHash(typed);
    if (name.length > LONGEST_PATH || name.includes("\0"))
      return { kind: "other", value: typed, status: "not_run" };
    const locate = (path: string): string => resolve(base, expandHome(this.caller.env, path));
    const value = realPath(
      [name, name.replace(POSITION, "")].map(locate).find(existsSync) ?? locate(name),
    );
    const failed = (result: string): Proof => ({ kind: "file", value, status: "failed", result });
    if (!existsSync(value))
      return failed(`There is no such file.${/\s/.test(name) ? " Mark a command with run:" : ""}`);
    try {
      const { path, sha256, reason } = checkPath(value, this.scope, expected);
      if (reason === "wrong_hash") return failed(`Its SHA-256 is ${sha256}, not ${expected}.`);
      if (reason) return failed(describeFault(path, reason));
      return { kind: "file", value, status: "passed", sha256 };
    } catch (error) {
      return failed(error instanceof StewardError ? error.message : "It cannot be read.");
    }
  }

  private async run(value: string): Promise<Proof> {
    const { caller, folder, seconds } = this;
    const proof = (exit_code: number, result: string): Proof => ({
      kind: "command",
      value,
      status: exit_code === 0 ? "passed" : "failed",
      exit_code,
      result: tidy(result) || undefined,
    });
    try {
      const { code, signal, output, timedOut } = await runCheck(caller, value, folder, seconds);
      const cause = timedOut ? `Stopped at the time limit of ${seconds} s.` : "";
      const exit = code ?? 128 + constants.signals[signal ?? "SIGKILL"];
      return proof(exit, `${output.slice(-KEPT_CHARACTERS).trimEnd()}\n${cause}`);
    } catch (error) {
      return proof(NOT_STARTED, `It could not be started in ${folder}: ${messageOf(error)}`);
    }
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
