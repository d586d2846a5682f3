/**
 * Talking to the server. The token is never a cookie, which every other port of this machine would
 * be sent too.
 */
import type { Reads } from "../reads/index.ts";
import { newEntry } from "./scroll.ts";

export class ApiError extends Error {
  readonly code: string;
  readonly hint: string;

  // No parameter properties in the page's script: its types are only stripped, never compiled.
  constructor(code: string, message: string, hint: string) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

async function request(
  path: string,
  init: RequestInit,
  token = localStorage.getItem("token"),
): Promise<Response> {
  const response = await fetch(path, {
    ...init,
    headers: { authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new ApiError(
      "offline",
      "The server does not answer.",
      "Start it again with: handoff-steward serve --open",
    );
  });
  if (response.ok) return response;
  const { error } = await response.json();
  throw new ApiError(error.code, error.message, error.hint);
}

/** Where a tab stood when it was locked out. The link may be opened in another one. */
const WANTED = "wanted";

export function rememberWanted(): void {
  if (location.hash.startsWith("#/")) localStorage.setItem(WANTED, location.hash);
}

/**
 * Takes the token out of the link that the page was opened with, and so out of the address bar. In
 * its place goes the address that follows it, or else the one that the reader was at.
 */
export async function signIn(before = ""): Promise<void> {
  const [, kind, secret = "", rest] =
    /^#(token|ticket)=(\w+)(?:#?(\/.*))?/.exec(location.hash) ?? [];
  if (!kind) return;
  const places = [rest && `#${rest}`, before, localStorage.getItem(WANTED)];
  // Named now, since a later change of the entry could cancel a navigation that has begun.
  history.replaceState(newEntry(), "", `/${places.find((hash) => hash?.startsWith("#/")) ?? ""}`);
  try {
    const token =
      kind === "token"
        ? secret
        : (await (await request("/page/token", { method: "POST" }, secret)).json()).token;
    // An old link from the browser's history must not sign out the tabs that work.
    await request("/page/overview", {}, token);
    localStorage.setItem("token", token);
    localStorage.removeItem(WANTED);
  } catch {
    // The first read says what is wrong.
  }
}

export async function call<Result>(path: string, input: object = {}): Promise<Result> {
  return (await request(path, { method: "POST", body: JSON.stringify(input) })).json();
}

export function read<Name extends keyof Reads>(
  name: Name,
  input: Reads[Name]["input"],
): Promise<Reads[Name]["result"]> {
  return call(`/page/${name}`, input);
}

const RETRY_MS = 1000;
const HIDDEN_MS = 10_000;

/**
 * Calls `changed` whenever the store or the connection may have changed. EventSource cannot send a
 * token, hence fetch. A hidden tab lets go of its stream and looks now and then, since a browser
 * allows a server only six connections.
 */
export async function follow(changed: () => void): Promise<never> {
  for (;;) {
    const turn = new AbortController();
    const { signal } = turn;
    document.addEventListener("visibilitychange", () => turn.abort(), { signal });
    try {
      const reader = document.hidden
        ? undefined
        : (await request("/v1/events", { signal })).body?.getReader();
      while (reader && !(await reader.read()).done) changed();
    } catch {
      // The next read says what is wrong.
    }
    changed();
    await new Promise((resolve) => {
      signal.addEventListener("abort", resolve);
      setTimeout(resolve, signal.aborted ? 0 : document.hidden ? HIDDEN_MS : RETRY_MS);
    });
    turn.abort();
  }
}
