/** Every operation, by its first word. The front doors know nothing else. */
import type { Door } from "./context.ts";
import { type Commands, isOffered, type Operation } from "./operation.ts";

const propose: Commands[string] = () => import("./propose.ts");
const rule: Commands[string] = () => import("./rule.ts");
const goals: Commands[string] = () => import("./goals.ts");
const transfer: Commands[string] = () => import("./transfer.ts");
const watch: Commands[string] = () => import("./watch.ts");
const install: Commands[string] = () => import("./install.ts");
const share: Commands[string] = () => import("./share.ts");

/** In the groups and the order that help shows. */
export const GROUPS: Readonly<Record<string, Commands>> = {
  Write: {
    init: goals,
    add: propose,
    update: propose,
    remove: propose,
    done: propose,
    submit: () => import("./submit.ts"),
    withdraw: rule,
    import: () => import("./import.ts"),
  },
  Read: {
    status: () => import("./status.ts"),
    show: () => import("./show.ts"),
    brief: () => import("./brief.ts"),
    search: () => import("./search.ts"),
    history: () => import("./history.ts"),
    diff: () => import("./diff.ts"),
  },
  Rule: {
    escalations: () => import("./escalations.ts"),
    resolve: () => import("./resolve.ts"),
    dispute: rule,
    rollback: rule,
    recheck: () => import("./recheck.ts"),
    calibrate: () => import("./calibrate.ts"),
    config: () => import("./config.ts"),
  },
  Keep: {
    verify: () => import("./verify.ts"),
    export: transfer,
    restore: transfer,
    redact: () => import("./redact.ts"),
    use: goals,
    archive: goals,
    reconcile: watch,
    watch,
    "install-service": () => import("./service.ts"),
  },
  "Hand over": { handoff: () => import("./handoff/index.ts") },
  Team: {
    task: () => import("./team/task.ts"),
    dispatch: () => import("./team/dispatch.ts"),
    inbox: () => import("./team/inbox.ts"),
    journal: () => import("./team/journal.ts"),
  },
  Agents: {
    install,
    "install-skill": install,
    "install-mcp": install,
    "install-hooks": install,
    uninstall: install,
    doctor: () => import("./doctor.ts"),
    login: () => import("./login.ts"),
    mcp: () => import("./mcp.ts"),
    hook: () => import("./hook.ts"),
    serve: () => import("./serve.ts"),
    completions: () => import("./completions.ts"),
  },
  Machines: { share, join: share, resend: () => import("./resend.ts") },
};

export const COMMANDS: Commands = Object.assign(Object.create(null), ...Object.values(GROUPS));

/** The operations that begin with this word, as far as the door offers them. */
export async function operationsOf(word: string, door: Door): Promise<Operation[]> {
  const { operations = [] } = (await COMMANDS[word]?.()) ?? {};
  return operations.filter(
    (operation) => operation.name.split(" ")[0] === word && isOffered(operation, door),
  );
}

export async function allOperations(door: Door): Promise<Operation[]> {
  return (await Promise.all(Object.keys(COMMANDS).map((word) => operationsOf(word, door)))).flat();
}
