import { userInfo } from "node:os";
import type { Asking, Features } from "../store/features.ts";
import { type Located, locate, requireRoot } from "../store/locate.ts";
import type { SentOutcome } from "../store/receipts.ts";
import { Store } from "../store/store.ts";
import type { Patience } from "../store/waiting.ts";
import { isUnderUnmarkedHost } from "../system/ancestry.ts";
import { hostAuthor } from "../system/author.ts";
import { type Environment, variable } from "../system/environment.ts";
import type { StewardError } from "../system/errors.ts";
import type { Checkout } from "../system/refs.ts";
import * as field from "../text/fields.ts";
import { WATCHDOG } from "./detached.ts";

export type Door = "cli" | "mcp" | "http" | "hook" | "library";

/** Where a ruling came from. */
export type Via = "terminal" | "page" | "script" | "agent" | "client";

/** What came of sending the kept writes. */
export interface Sending {
  sent: ({ id: string; operation: string; author: string } & SentOutcome)[];
  /** These can never succeed as they are, and were set aside. */
  failed: { id: string; code: string; message: string }[];
  /** The remote refused these, and has taken none since. */
  refused: string[];
  /** Why the rest still wait. */
  problem?: StewardError;
}

type SendQueued = (store: Store, context: Context) => Promise<Sending>;

/** A process's open stores, so that its writes to one share a connection and a commit. */
export class OpenStores {
  private readonly stores = new Map<string, Store>();

  /** `perform` sets it for the operation at hand. */
  readonly patience: Patience = { reads: false, writes: true };
  private readonly warnings: string[] = [];

  private readonly deadline: number | undefined;

  /** All waiting for a shared store's home ends `budgetMs` from now, as a hook needs. */
  constructor(
    private readonly env: Environment,
    readonly features: Features,
    /** Sending runs the features' commands, so the catalog hands it in. */
    readonly loadSender: () => Promise<SendQueued>,
    budgetMs?: number,
  ) {
    this.deadline = budgetMs === undefined ? undefined : Date.now() + budgetMs;
    if (budgetMs !== undefined) this.stopWaiting();
  }

  /** From now on a write fails as `busy` if a process is stuck, even one that waits already. */
  stopWaiting(): void {
    this.patience.writes = false;
  }

  at(root: string): Store {
    const store =
      this.stores.get(root) ??
      new Store(root, this.env, this.features, this.deadline, this.patience);
    this.stores.set(root, store);
    return store;
  }

  all(): Store[] {
    return [...this.stores.values()];
  }

  /** A warning that is about no one store. */
  warn(message: string): void {
    this.warnings.push(message);
  }

  takeWarnings(): string[] {
    return [...this.warnings.splice(0), ...this.all().flatMap((store) => store.takeWarnings())];
  }

  async close(): Promise<void> {
    for (const store of this.stores.values()) await store.close();
  }
}

export interface Caller {
  env: Environment;
  door: Door;
  stores: OpenStores;
  /** The store's folder, where the caller named one. */
  root?: string;
  /** The caller's `author_ref`, where it gave one. */
  as?: string;
  /** Where a ruling through this door comes from. */
  via?: Via;
  /** The size of result that an MCP client shows whole. */
  resultBytes?: number;
  progress?: (message: string) => void;
  /** Aborted when nobody wants the answer any more. Only what waits heeds it. */
  signal?: AbortSignal;
  /** On a replica: an id that stays the same when this call is made again after a failure. */
  attemptId?: () => string;
  /** The call comes from `resend` or `sync`, which choose for themselves what is sent. */
  resending?: boolean;
  /** The call comes from a kept write that nothing shows to be this user's. */
  unproven?: boolean;
  /** For a write that was kept: where the caller stood when it was first made. */
  checkout?: Checkout;
  /** For a write that was kept for a git remote: where the replica's log ended then. */
  seenTo?: () => number | undefined;
}

/** What an operation is given besides its input. The store is opened only on demand. */
export class Context {
  readonly env: Environment;
  readonly door: Door;
  readonly stores: OpenStores;
  readonly root: string | undefined;

  constructor(
    readonly caller: Caller,
    /** Where the store is, if this command has looked already. */
    private readonly located?: Located,
  ) {
    this.env = caller.env;
    this.door = caller.door;
    this.stores = caller.stores;
    this.root = caller.root;
  }

  /** The caller's `author_ref`. Identity is self-declared: this is for a trusted team. */
  get author(): string {
    const named =
      this.caller.as ??
      variable(this.env, "HANDOFF_AUTHOR") ??
      hostAuthor(this.env) ??
      osUser(this.env);
    return field.parse(
      field.label(""),
      named,
      "Give a short name with --as.",
      () => "The author's name",
    );
  }

  get via(): Via {
    if (this.caller.via === "page") return "page";
    return this.isAgent ? "agent" : (this.caller.via ?? "script");
  }

  /** Whether an agent host started this process. */
  get isAgent(): boolean {
    return hostAuthor(this.env) !== undefined || isUnderUnmarkedHost();
  }

  /** Only a command that was typed may have git ask for a password, and few on the terminal. */
  mayAsk(onTerminal = false): Asking {
    if (this.door !== "cli" || this.caller.as === WATCHDOG) return "nobody";
    return onTerminal && this.via === "terminal" ? "terminal" : "askpass";
  }

  locate(): Located {
    return this.located ?? locate(this.env, this.root);
  }

  store(): Store {
    return this.stores.at(requireRoot(this.locate(), this.env, this.root));
  }

  /** Tells a person how far a long job has come. Nothing is shown where nobody watches. */
  progress(message: string): void {
    this.caller.progress?.(message);
  }
}

export function osUser(env: Environment): string {
  const name = variable(env, "USER") ?? variable(env, "LOGNAME") ?? userInfo().username;
  // With an emptied environment Bun knows the user by number only.
  return name === "unknown" ? `uid-${userInfo().uid}` : name;
}
