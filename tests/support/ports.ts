import { randomInt } from "node:crypto";

/**
 * Below the ports that the system hands out by itself, so that no test beside this one is given it
 * while the server is stopped.
 */
export function freePort(): number {
  const port = 20_000 + randomInt(12_000);
  try {
    Bun.listen({ hostname: "127.0.0.1", port, socket: { data() {} } }).stop(true);
    return port;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    return freePort();
  }
}
