import { expect } from "bun:test";
import { operationsOf } from "../../src/catalog/commands.ts";
import { openStores } from "../../src/catalog/features.ts";
import { Context } from "../../src/operations/context.ts";
import { isStream } from "../../src/operations/operation.ts";
import { parse } from "../../src/text/fields.ts";
import { createStyle } from "../../src/text/style.ts";
import { Sandbox } from "../support/sandbox.ts";

export const HOUR = 3_600_000;

export const PACKET = {
  context: "Uploads stall after an hour",
  task: "Find the leak",
  boundaries: "Change no code",
  return_format: "A list of findings",
};

/** Agents that share a store in this process, under a clock that the test moves. */
export class Crew {
  readonly sandbox = new Sandbox();
  time = Date.parse("2030-01-01T00:00:00Z");
  private readonly env = { ...this.sandbox.environment, now: () => new Date(this.time) };
  readonly stores = openStores(this.env);

  static async start(settings: Record<string, number> = {}) {
    const crew = new Crew();
    await crew.run("lead", "init", { goal_id: "demo", goal: "Ship the video pipeline" });
    await crew.store.write("lead", (tx) => tx.append({ type: "config_changed", settings }));
    return crew;
  }

  get store() {
    return this.stores.at(this.sandbox.root);
  }

  async run(as: string, name: string, input = {}, { cwd = this.env.cwd, door = "library" } = {}) {
    const operation = await operationNamed(name);
    const context = new Context({ env: { ...this.env, cwd }, door, stores: this.stores, as });
    const result = operation.run(parse(operation.input, input, ""), context);
    return isStream(result) ? Array.fromAsync(result) : result;
  }

  async text(as: string, name: string, input = {}) {
    return (await operationNamed(name)).text(await this.run(as, name, input), createStyle(false));
  }

  /** Expects an error with this code, and that the log has not grown. Returns the error's JSON. */
  async refuses(code: string, as: string, name: string, input = {}, { exit = 4, ...options } = {}) {
    const before = this.events();
    const error = await this.run(as, name, input, options).then(
      () => ({ code: "no error" }),
      (thrown) => thrown,
    );
    expect([error.code ?? error, error.exit]).toEqual([code, exit]);
    expect(this.events()).toBe(before);
    return error.toJSON().error;
  }

  rejects(code: string, as: string, name: string, input = {}, options = {}) {
    return this.refuses(code, as, name, input, { ...options, exit: 2 });
  }

  events() {
    return this.store.read((sql) => sql.value("SELECT count(*) FROM events"));
  }

  async add(title: string, more = {}) {
    return (await this.run("lead", "task add", { title, ...more })).id;
  }

  task(id: string) {
    return this.run("lead", "task show", { id });
  }

  async ids(filter = {}, as = "lead") {
    return (await this.run(as, "task list", filter)).tasks.map(({ id }) => id);
  }

  dispatch(as: string, to: string, more = {}) {
    return this.run(as, "dispatch create", { to, ...PACKET, ...more });
  }

  giveBack(as: string, { id, nonce }, more = {}, options = {}) {
    return this.run(as, "dispatch return", { id, nonce, result: "Two leaks", ...more }, options);
  }

  async brief(as: string) {
    return (await this.run(as, "brief")).brief;
  }

  async expectSound() {
    expect(await this.run("lead", "verify")).toMatchObject({ ok: true });
  }
}

export async function operationNamed(name: string) {
  return (await operationsOf(name.split(" ")[0], "cli")).find(
    (operation) => operation.name === name,
  );
}
