/** The watchdog runs in this process, so that its clock can be moved. */
import { afterEach, expect, setSystemTime, test } from "bun:test";
import { openStores } from "../../src/catalog/features.ts";
import { keepWatch } from "../../src/watchdog/watch.ts";
import { until } from "../support/sandbox.ts";
import { filesHolding, team, withPostgres } from "./team.ts";

afterEach(() => setSystemTime());

withPostgres("a quiet store", (server) => {
  test("is left alone by its watchdog, which still hears of the next write", async () => {
    const { database, machines } = await team(server(), 2);
    const [laptop, runner] = machines;
    const stores = openStores(laptop.environment);
    const stopping = new AbortController();
    const options = { signal: stopping.signal, intervalSeconds: 0.1 };
    const watching = keepWatch(stores.at(laptop.root), options);
    const ours = `FROM pg_stat_activity WHERE datname = '${database}'`;
    const ask = (what: string, more = "") =>
      server().sql("postgres", `SELECT ${what} ${ours} ${more}`);
    const lastQuery = () => ask("max(query_start)");
    const arrives = (text: string) =>
      until(() => filesHolding(laptop.root, text).length > 0, `${text} to arrive`);
    /** Time stands still there, so whatever is due is done once. */
    const skip = async (minutes: number) => {
      setSystemTime(Date.now() + minutes * 60_000);
      await Bun.sleep(1600);
    };
    try {
      await until(() => ask("count(*)", "AND query LIKE 'LISTEN%'") === "1", "it to listen");
      await skip(20);
      const before = lastQuery();
      await skip(19);
      expect(lastQuery()).toBe(before);
      await runner.ok(["add", "notes", "Heard at once"]);
      await arrives("Heard at once");

      // A database that goes to sleep drops its connections, and is not woken for that.
      await skip(20);
      ask("pg_terminate_backend(pid, 5000)");
      await skip(19);
      expect(ask("count(*)")).toBe("0");
      await runner.ok(["add", "notes", "Found later"]);
      await skip(2);
      await arrives("Found later");
    } finally {
      stopping.abort();
      await watching;
      await stores.close();
    }
  });
});
