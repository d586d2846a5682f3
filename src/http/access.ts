/** Who may call: a program on this machine that knows the token, and no other site's page. */
import type { MiddlewareHandler } from "hono";
import { runtime } from "#runtime";
import { turnAway } from "./replies.ts";

function newSecret(): string {
  return Buffer.from(crypto.getRandomValues(new Uint8Array(24))).toString("hex");
}

/** Secrets are compared by their hashes, so that the time taken tells nothing about them. */
export class Keys {
  readonly token = newSecret();
  private readonly tokenHash = runtime.sha256(this.token);
  private readonly tickets = new Set<string>();

  admits(token: string): boolean {
    return runtime.sha256(token) === this.tokenHash;
  }

  /**
   * Other users can read a browser's arguments, so a browser that we start gets a ticket that works
   * once.
   */
  issueTicket(): string {
    const ticket = newSecret();
    this.tickets.add(runtime.sha256(ticket));
    return ticket;
  }

  redeem(ticket: string): string | undefined {
    return this.tickets.delete(runtime.sha256(ticket)) ? this.token : undefined;
  }
}

export function bearerOf(request: Request): string {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
}

/**
 * A site that points its own name at this machine gives itself away by that name. Any port will do,
 * for tunnels.
 */
const OWN_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d+)?$/;

export const sameSiteOnly: MiddlewareHandler = async ({ req }, next) => {
  const [host = "", origin] = [req.header("host")?.toLowerCase(), req.header("origin")];
  if (!OWN_HOST.test(host)) {
    return turnAway(
      403,
      "foreign_host",
      "The Host header names another machine.",
      "Call 127.0.0.1 or localhost.",
    );
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    return turnAway(
      403,
      "foreign_origin",
      "Other sites' pages may not call this server.",
      "Call it from a program.",
    );
  }
  return next();
};

export function unauthorized(): Response {
  const hint =
    "Send the token that `handoff-steward serve` printed, as: Authorization: Bearer TOKEN";
  return turnAway(401, "unauthorized", "The token is missing or wrong.", hint, {
    "www-authenticate": "Bearer",
  });
}

export function tokenOnly(keys: Keys): MiddlewareHandler {
  return async ({ req }, next) => (keys.admits(bearerOf(req.raw)) ? next() : unauthorized());
}
