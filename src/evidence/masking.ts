/** Telling whether a shell command can still fail. It catches habits, not a determined cheat. */
import { basename } from "node:path";
import { parse } from "shell-quote";
import { badInput, messageOf } from "../system/errors.ts";
import { oneLine } from "../text/text.ts";

/** One simple command, and the operator that joins it to the one before. */
interface Step {
  joint: string;
  words: string[];
  /** It opens a group, whose last command speaks for it. */
  opens: boolean;
}

const JOINTS = new Set([";", "&", "&&", "||", "|", "|&"]);
const LEADING_WORDS = /^(?:then|else|do|command|builtin|exec|env|[A-Za-z_]\w*=.*)$/;
const CLOSING_WORDS = new Set(["}", "fi", "done"]);
const ALWAYS_SUCCEED = new Set(["true", ":", "echo", "printf", "sleep", "date", "pwd"]);
/** At the end of a pipe these succeed whatever fed them. */
const FILTERS = new Set([
  "tee",
  "cat",
  "head",
  "tail",
  "sort",
  "uniq",
  "wc",
  "cut",
  "tr",
  "sed",
  "less",
  "more",
]);

const HINT = "Give one bare command that exits 0 on success and not otherwise; join steps with &&.";

export function refuseMasked(command: string): void {
  const shown = oneLine(command, 80);
  if (/[\n\0]/.test(command)) {
    throw badInput(
      "masked_check",
      `Only the last line of "${shown}" would give its exit code.`,
      HINT,
    );
  }
  let mask: string | undefined;
  try {
    mask = maskOf(command);
  } catch (error) {
    throw badInput(
      "bad_check",
      `"${shown}" cannot be read as a command: ${messageOf(error)}`,
      HINT,
    );
  }
  if (mask)
    throw badInput("masked_check", `The exit code of "${shown}" is masked by "${mask}".`, HINT);
}

export function isSound(command: string): boolean {
  try {
    refuseMasked(command);
    return true;
  } catch {
    return false;
  }
}

function maskOf(command: string): string | undefined {
  const steps = stepsOf(command);
  if (steps.at(-1)?.joint === "&" && steps.at(-1)?.words.length === 0) return "&";
  const commands = steps.filter(({ words }) => words.length > 0);
  if (commands.length === 0) return oneLine(command, 20);
  const spell = ({ joint, words }: Step): string => oneLine(`${joint} ${words.join(" ")}`, 40);
  const lossyPipes = !command.includes("pipefail");
  const swallows = (step: Step): boolean =>
    succeeds(step) || (lossyPipes && /^\|&?$/.test(step.joint) && FILTERS.has(program(step)));
  const mask = commands.find((step, index) => {
    if (["", "&&"].includes(step.joint) || !swallows(step)) return false;
    if (step.joint === "||" && !step.opens) return true;
    // It has the last word unless something that can fail still runs after it.
    const rest = commands.slice(index + 1);
    const end = rest.findIndex((later) => later.joint !== "&&" || !succeeds(later));
    return end < 0 || rest[end]?.joint === "||" || [step, ...rest.slice(0, end)].some(exitsZero);
  });
  return mask ? spell(mask) : commands.map(innerMask).find(Boolean);
}

/** The mask within `sh -c "…"`. */
function innerMask(step: Step): string | undefined {
  const flag = /^(?:ba|z|da|k)?sh$/.test(program(step))
    ? step.words.findIndex((word) => /^-\w*c$/.test(word))
    : -1;
  const script = flag > 0 ? step.words[flag + 1] : undefined;
  return (
    script && maskOf(step.words.includes("pipefail") ? `set -o pipefail && ${script}` : script)
  );
}

function program({ words }: Step): string {
  return basename(words[0] ?? "");
}

function exitsZero(step: Step): boolean {
  return program(step) === "exit" && /^0+$/.test(step.words[1] ?? "");
}

function succeeds(step: Step): boolean {
  return exitsZero(step) || ALWAYS_SUCCEED.has(program(step));
}

function stepsOf(command: string): Step[] {
  // To the shell, a # within a word starts no comment.
  const tokens = parse(command.replace(/(?<=[^\s;&|])#/g, "_"), (name) => `$${name}`);
  let step: Step = { joint: "", words: [], opens: false };
  const steps = [step];
  for (const token of tokens) {
    const word = typeof token === "string" ? token : "pattern" in token ? token.pattern : undefined;
    const operator = typeof token !== "string" && "op" in token ? token.op : "";
    const starting = step.words.length === 0;
    if (JOINTS.has(operator)) {
      step = { joint: operator, words: [], opens: false };
      steps.push(step);
    } else if (starting && (operator === "(" || word === "{")) step.opens = true;
    else if (
      word !== undefined &&
      !(starting && (LEADING_WORDS.test(word) || CLOSING_WORDS.has(word)))
    ) {
      step.words.push(word);
    }
  }
  return steps;
}
