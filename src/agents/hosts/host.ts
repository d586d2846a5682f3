/** The form of a host's description. The installers and the hooks know a host by nothing else. */

/** What our skill, MCP server and module are called in every host. */
export const NAME = "handoff-steward";

export const HOOKS = ["guard", "session-start", "file-changed", "stop"] as const;
export type Hook = (typeof HOOKS)[number];

export type Fields = Record<string, unknown>;

export interface Host {
  readonly id: string;
  readonly name: string;
  /** `run` if `npm run test:hosts` drives the real client, else this follows others' accounts. */
  readonly evidence: "run" | "documented";
  readonly executables: readonly string[];
  readonly folder: ConfigFolder;
  /** The folder of an older generation of the host, which is set up too where it exists. */
  readonly legacyFolder?: ConfigFolder;
  readonly skills: Skills;
  readonly mcp: Mcp;
  readonly hooks: Hooks;
  readonly dialect: Dialect;
}

export interface ConfigFolder {
  /** Its place in the home folder. */
  readonly path: string;
  /** The variable that moves it, and its place in the folder which that names. */
  readonly movedBy?: readonly [variable: string, path: string];
  /** Where hosts share the folder, one of these paths from it must exist. */
  readonly marks?: readonly string[];
}

/** A host at one of its config folders, to be set up for the user or for one project. */
export interface Site {
  readonly host: Host;
  readonly folder: string;
  /** A variable or a flag put the folder elsewhere than usual. */
  readonly moved: boolean;
  readonly project?: string;
}

/**
 * Paths from the config folder or the project. Of several, the first that exists, else the last.
 */
export interface Location {
  readonly user: string | readonly string[];
  /** Takes the place of `user` in a moved folder. */
  readonly moved?: string;
  readonly project?: string | readonly string[];
}

export interface Skills {
  /** The host's own folder of skills. */
  readonly own: Location;
  /** Where it also reads `.agents/skills`: for a user, a user with a moved folder, a project. */
  readonly readsShared: readonly (keyof Location)[];
}

export interface Mcp {
  readonly file: Location;
  /** The key that holds the servers by name. */
  readonly key: string;
  /** Our entry. It names the variables that the host would withhold, never their values. */
  entry(command: string, args: string[]): Fields;
}

export type Hooks = CommandHooks | ModuleHooks;

interface AnyHooks {
  readonly file: Location;
  /** The file is ours alone. */
  readonly ownFile?: true;
  /** What the user has to do before the host runs new hooks. */
  readonly approval?: string;
}

export interface ModuleHooks extends AnyHooks {
  /** The host has no command hooks, and loads this module of ours instead. */
  readonly module: "pi" | "opencode";
}

export interface CommandHooks extends AnyHooks {
  readonly wires: readonly Wire[];
  /** The list in the file that holds an event's hooks, and our item in it. */
  list(wire: Wire): string[];
  item(wire: Wire, command: string): Fields;
  /** Top-level fields that the file must have. */
  readonly requires?: Fields;
  /** When the host blocks a step because a hook failed to run, as with a deleted binary. */
  readonly failureBlocks?: "always" | "in a project";
}

/** One of the host's events, and the hook that it runs. */
export interface Wire {
  readonly hook: Hook;
  readonly event: string;
  readonly matcher?: string;
}

/**
 * How a host speaks to a hook, and is answered. A denial is exit 2 and a line on stderr unless
 * `deny` is given.
 */
export interface Dialect {
  /**
   * A field that only this host's payloads have. Hosts run each other's hooks, so it outranks
   * `--agent`.
   */
  readonly sign?: string;
  /** A variable that only this host sets, and only for hooks, where its payload is another's. */
  readonly hookVariable?: string;
  /** The characters of a denial that reach the model, if the host cuts it. */
  readonly longestReason?: number;
  deny?(reason: string): Fields;
  /**
   * What it must be told when there is no objection. The others get silence, as "allow" can skip
   * their user's prompt.
   */
  readonly noObjection?: Fields;
  /** The output that puts a session's brief before the model. */
  context?(text: string, event?: string): Fields | string;
  /** The output that tells the model something after a tool has run. */
  notice?(text: string, event?: string): Fields | string | undefined;
  /**
   * The output that keeps a session from ending, and tells it why. "exit 2" has the reason on
   * stderr, like a denial.
   */
  readonly goOn?: ((reason: string) => Fields | string) | "exit 2";
  /** It drops the notice after the tool call that this payload reports. */
  dropsNotice?(payload: Fields): boolean;
  /** Only this event's output reaches the model, and it fires on every prompt. */
  readonly briefsOn?: string;
}
