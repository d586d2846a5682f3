/**
 * Shell completions, derived from the operations. All that goes into a script is our own names,
 * never a user's text.
 */
import * as z from "zod/mini";
import { flagsOf } from "../operations/flags.ts";
import { defineOperation, type Operation } from "../operations/operation.ts";
import * as field from "../text/fields.ts";

const SHELLS = ["bash", "zsh", "fish"] as const;
type Shell = (typeof SHELLS)[number];

const GLOBAL_FLAGS = ["--root", "--as", "--output", "--json", "--help"];

/**
 * What may follow a command's words: its further words, the choices of its first positional, and
 * its flags.
 */
function wordsAfter(operations: readonly Operation[]): Map<string, string[]> {
  const after = new Map<string, string[]>();
  const offer = (command: string, words: string[]): void => {
    after.set(command, [...new Set([...(after.get(command) ?? []), ...words])]);
  };
  for (const operation of operations) {
    const words = operation.name.split(" ");
    for (const [depth, word] of words.entries()) offer(words.slice(0, depth).join(" "), [word]);
    const flags = flagsOf(operation);
    const choices = flags[0]?.positional ? (flags[0].choices ?? []) : [];
    offer(operation.name, [
      ...choices,
      ...flags.flatMap(({ positional, label }) => (positional ? [] : label)),
      ...GLOBAL_FLAGS,
    ]);
  }
  // The longest command first, since the first that matches wins.
  return new Map([...after].sort(([one], [other]) => other.length - one.length));
}

function bash(after: Map<string, string[]>): string {
  const cases = [...after].map(
    ([command, words]) =>
      `    ${command ? `"${command} "*` : '""'}) offered="${words.join(" ")}" ;;`,
  );
  return `_handoff_steward() {
  local typed="" offered="" skip="" word
  for word in "\${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
    case "$skip$word" in
      --root | --as | --output) skip=" " ;;
      "" | " "* | -*) skip="" ;;
      *) typed="$typed$word " ;;
    esac
  done
  case "$skip$typed" in
${cases.join("\n")}
  esac
  COMPREPLY=($(compgen -W "$offered" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _handoff_steward handoff-steward`;
}

function fish(after: Map<string, string[]>): string {
  const cases = [...after].map(
    ([command, words]) =>
      `        case '${command && `${command} *`}'\n            printf '%s\\n' ${words.join(" ")}`,
  );
  return `function __handoff_steward
    set -l typed (string join ' ' -- (commandline -opc)[2..-1] '' \
| string replace -ra -- '--(root|as|output) \\S+ |--json ' '')
    switch "$typed"
${cases.join("\n")}
    end
end
complete -c handoff-steward -a '(__handoff_steward)'`;
}

function completionScript(shell: Shell, operations: readonly Operation[]): string {
  const after = wordsAfter(operations);
  if (shell === "fish") return fish(after);
  return shell === "zsh"
    ? `autoload -U +X bashcompinit && bashcompinit\n${bash(after)}`
    : bash(after);
}

/** `listAll` gives every command, this one among them. */
export function completionsCommand(listAll: () => Promise<Operation[]>): Operation {
  return defineOperation({
    name: "completions",
    summary: "Print the completions for a shell",
    details:
      'In bash or zsh, add eval "$(handoff-steward completions bash)" to your profile, ' +
      "with the name of your shell.",
    examples: ["completions fish > ~/.config/fish/completions/handoff-steward.fish"],
    input: z.object({ shell: field.oneOf(SHELLS, "The shell") }),
    positionals: ["shell"],
    access: "read",
    doors: ["cli"],
    document: true,
    run: async ({ shell }): Promise<{ script: string }> => ({
      script: completionScript(shell, await listAll()),
    }),
    text: ({ script }) => script,
  });
}
