/** The files that a shell command plainly writes. What it cannot tell, it leaves to `reconcile`. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { type ParseEntry, parse } from "shell-quote";
import { type Environment, homeFolder } from "../system/environment.ts";
import { expandHome, from } from "../system/paths.ts";
import { shellLines } from "./shell-lines.ts";
import { patchedFiles } from "./tool-use.ts";

/** Stands for whatever cannot be known without running the command. No path contains it. */
const UNKNOWN = "\0";
const MAX_DEPTH = 3;

const WRITING_REDIRECTS: string[] = [">", ">>", ">|", ">&", "&>", "&>>", "<>"];
const READING_REDIRECTS: string[] = ["<", "<&", "<<<"];
const PREFIXES =
  /^(?:sudo|env|command|exec|time|nohup|export|if|then|else|elif|do|while|until|!|\{)$/;
/** Where `>` redirects nothing: a text passed as `$(cat <<EOF …)`, arithmetic, and a comparison. */
const OPAQUE = new RegExp(
  [
    /\$\(cat <<-? ?['"]?(\w+)['"]?\n(?:(?!\$\(cat <<)[\s\S])*?\n[ \t]*\1\n\s*\)/.source,
    /\$?\(\([^()\n]*\)\)|\[\[ .{0,200}? \]\]/.source,
  ].join("|"),
  "g",
);
/** No path is longer. A longer value counts as unknown, so `a=$a$a` cannot fill the memory. */
const LONGEST_PATH = 4096;
const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

class Script {
  readonly written: string[] = [];
  private readonly variables: Record<string, string | undefined>;
  /** The working folders of the shells around this one, and then its own. */
  private readonly folders: string[];

  constructor(
    private readonly env: Environment,
    folder: string,
    private readonly depth: number,
  ) {
    this.variables = { ...env.variables };
    this.folders = [folder];
  }

  read(script: string): void {
    for (const { code, documents } of shellLines(script.replace(OPAQUE, UNKNOWN))) {
      let words: string[] = [];
      let redirect: string | undefined;
      for (const token of tokensOf(code)) {
        const word =
          typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
        if (word !== undefined) {
          if (!redirect) words.push(this.expand(word));
          else if (
            WRITING_REDIRECTS.includes(redirect) &&
            !(redirect === ">&" && /^[\d-]+$/.test(word))
          ) {
            this.writes(this.expand(word));
          }
          redirect = undefined;
        } else if (typeof token !== "string" && "op" in token) {
          redirect = [...WRITING_REDIRECTS, ...READING_REDIRECTS].find(
            (operator) => operator === token.op,
          );
          // The 2 of `2> file` is no argument.
          if (redirect && /^\d$/.test(words.at(-1) ?? "")) words.pop();
          if (redirect) continue;
          this.run(words, documents);
          words = [];
          if (token.op.endsWith("(")) this.folders.push(this.folder);
          if (token.op === ")" && this.folders.length > 1) this.folders.pop();
        }
      }
      this.run(words, documents);
    }
  }

  run(words: readonly string[], documents: readonly string[] = []): void {
    const start = words.findIndex((word) => !PREFIXES.test(word) && !ASSIGNMENT.test(word));
    if (start < 0) {
      for (const [, name = "", value] of words.map((word) => ASSIGNMENT.exec(word) ?? []))
        this.variables[name] = bounded(value ?? "");
      return;
    }
    const [program = "", ...args] = words.slice(start);
    const name = basename(program);
    if (name === "cd" || name === "pushd" || name === "popd") {
      const [target = name === "cd" && args.length === 0 ? homeFolder(this.env) : UNKNOWN] =
        operandsOf(args);
      this.folders[this.folders.length - 1] = bounded(this.path(target));
    } else if (/^(?:ba|z|da)?sh$/.test(name) && this.depth < MAX_DEPTH) {
      const flag = args.findIndex((word) => /^-\w*c$/.test(word));
      const script =
        flag < 0 ? (operandsOf(args).length === 0 ? documents[0] : undefined) : args[flag + 1];
      this.written.push(...shellTargets(this.env, script ?? "", this.folder, this.depth + 1));
    } else if (name === "apply_patch") {
      for (const file of [...args, ...documents].flatMap(patchedFiles)) this.writes(file);
    } else for (const file of this.filesOf(name, args)) this.writes(file);
  }

  private filesOf(program: string, args: readonly string[]): string[] {
    const operands = operandsOf(args);
    switch (program) {
      case "tee":
      case "rm":
        return operands;
      case "truncate":
        return operandsOf(args, ["-s", "--size", "-r", "--reference"]);
      case "sed":
      case "perl": {
        if (!args.some((word) => /^(?:-[Enprsz0l]*i|--in-place)/.test(word))) return [];
        const scripts = args.filter((word) => /^-[a-zA-Z]*[ef]$/.test(word));
        return scripts.length > 0 ? operandsOf(args, scripts) : operands.slice(1);
      }
      case "dd":
        return args.filter((word) => word.startsWith("of=")).map((word) => word.slice(3));
      case "cp":
      case "mv": {
        const target = args.includes("-t") ? args[args.indexOf("-t") + 1] : operands.at(-1);
        if (!target || operands.length < 2) return [];
        const sources = operands.filter((operand) => operand !== target);
        const made = this.isFolder(target)
          ? sources.map((source) => `${target}/${basename(source)}`)
          : [target];
        return program === "mv" ? [...made, ...sources] : made;
      }
      default:
        return [];
    }
  }

  private get folder(): string {
    return this.folders.at(-1) ?? UNKNOWN;
  }

  private expand(word: string): string {
    const value = (name: string): string | undefined =>
      name === "PWD" ? this.folder : this.variables[name];
    return word.replace(
      new RegExp(`${UNKNOWN}\\{([^}]*)\\}`, "g"),
      (_, name: string) => value(name) ?? UNKNOWN,
    );
  }

  private path(word: string): string {
    return from(this.folder, expandHome(this.env, word));
  }

  private isFolder(word: string): boolean {
    try {
      return statSync(this.path(word)).isDirectory();
    } catch {
      return false;
    }
  }

  private writes(word: string): void {
    const path = this.path(word);
    if (!path.includes(UNKNOWN) && !/\$\(|`/.test(word)) this.written.push(path);
  }
}

/** Variables are filled in later, when the assignments before them on the line are known. */
function tokensOf(code: string): ParseEntry[] {
  const mark = (name: string): string => (name ? `${UNKNOWN}{${name}}` : "$");
  try {
    return parse(code, mark);
  } catch {
    // It throws on a `${` that is empty or never closed, which must not hide the other writes.
    return parse(code.replaceAll("$", UNKNOWN), mark);
  }
}

function bounded(value: string): string {
  return value.length > LONGEST_PATH ? UNKNOWN : value;
}

function operandsOf(args: readonly string[], flagsWithValue: readonly string[] = []): string[] {
  return args.filter(
    (word, index) => /^[^-]/.test(word) && !flagsWithValue.includes(args[index - 1] ?? ""),
  );
}

export function shellTargets(
  env: Environment,
  command: string | string[],
  folder: string,
  depth = 0,
): string[] {
  const script = new Script(env, folder, depth);
  if (typeof command === "string") script.read(command);
  else script.run(command);
  return script.written;
}
