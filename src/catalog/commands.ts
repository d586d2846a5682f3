/** Every operation, by its first word. The front doors know nothing else. */
import type { Door } from "../operations/context.ts";
import { type Commands, isOffered, type Operation } from "../operations/operation.ts";

const propose: Commands[string] = () => import("../gate/commands/propose.ts");
const rule: Commands[string] = () => import("../gate/commands/rule.ts");
const goals: Commands[string] = () => import("../goals/commands.ts");
const transfer: Commands[string] = () => import("../history/commands/transfer.ts");
const watch: Commands[string] = () => import("../watchdog/commands/watch.ts");
const install: Commands[string] = () => import("../agents/commands.ts");
const share: Commands[string] = () => import("../sharing/commands/share.ts");
const task: Commands[string] = (second = "") =>
  ["list", "show", "graph"].includes(second)
    ? import("../team/commands/task-read.ts")
    : import("../team/commands/task.ts");
const resend: Commands[string] = async () => {
  const { resendWith } = await import("../sharing/commands/resend.ts");
  return { operations: [resendWith(operationsOf)] };
};
const sync: Commands[string] = async () => {
  const { syncWith } = await import("../sharing/commands/sync.ts");
  return { operations: [syncWith(operationsOf)] };
};

/** In the groups and the order that help shows. */
export const GROUPS: Readonly<Record<string, Commands>> = {
  Write: {
    init: goals,
    add: propose,
    update: propose,
    replace: propose,
    remove: propose,
    done: propose,
    submit: () => import("../gate/commands/submit.ts"),
    withdraw: rule,
    import: () => import("../import/commands.ts"),
    "undo-import": () => import("../import/undo/command.ts"),
  },
  Read: {
    status: () => import("../brief/commands/status.ts"),
    show: () => import("../brief/commands/show.ts"),
    brief: () => import("../brief/commands/brief.ts"),
    news: () => import("../news/commands.ts"),
    wait: () => import("../news/wait.ts"),
    search: () => import("../brief/commands/search.ts"),
    review: () => import("../review/commands.ts"),
    history: () => import("../history/commands/history.ts"),
    diff: () => import("../document/commands/diff.ts"),
  },
  Rule: {
    escalations: () => import("../gate/commands/escalations.ts"),
    resolve: () => import("../gate/commands/resolve.ts"),
    reopen: () => import("../gate/commands/reopen.ts"),
    dispute: rule,
    rollback: rule,
    recheck: () => import("../gate/commands/recheck.ts"),
    calibrate: () => import("../gate/commands/calibrate.ts"),
    config: () => import("../settings/commands/config.ts"),
  },
  Keep: {
    verify: () => import("../history/commands/verify.ts"),
    export: transfer,
    restore: transfer,
    redact: () => import("../redaction/commands.ts"),
    use: goals,
    archive: goals,
    reconcile: watch,
    watch,
    "install-service": () => import("../watchdog/commands/service.ts"),
  },
  "Hand over": { handoff: () => import("../handoff/commands/index.ts") },
  Team: {
    task,
    dispatch: () => import("../team/commands/dispatch.ts"),
    inbox: () => import("../news/send.ts"),
    journal: () => import("../team/commands/journal.ts"),
  },
  Agents: {
    install,
    "install-skill": install,
    "install-mcp": install,
    "install-hooks": install,
    uninstall: install,
    doctor: () => import("../doctor/commands.ts"),
    login: () => import("../settings/commands/login.ts"),
  },
  Machines: { share, join: share, sync, resend },
};

export const COMMANDS: Commands = Object.assign(Object.create(null), ...Object.values(GROUPS));

/** The operations that begin with this word, as far as the door offers them. */
export async function operationsOf(
  word: string,
  door: Door,
  commands: Commands = COMMANDS,
  second?: string,
): Promise<Operation[]> {
  const { operations = [] } = (await commands[word]?.(second)) ?? {};
  return operations.filter(
    (operation) => operation.name.split(" ")[0] === word && isOffered(operation, door),
  );
}

export async function allOperations(
  door: Door,
  commands: Commands = COMMANDS,
): Promise<Operation[]> {
  const families = Object.keys(commands).map((word) => operationsOf(word, door, commands));
  return (await Promise.all(families)).flat();
}
