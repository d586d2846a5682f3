import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { JevStandIn, KEY } from "../support/jev-stand-in.ts";
import { COMMAND, Sandbox, until } from "../support/sandbox.ts";
import { POSTGRES, storeOnJev, storeWithConflict } from "../support/steps.ts";

const MARKDOWN = ".handoff/demo/handoff.md";
const append = (box: Sandbox, line: string, file = MARKDOWN) =>
  box.write(file, `${box.read(file)}${line}\n`);

describe("watch", () => {
  test("takes in edits, outlives an error, and stops cleanly", async () => {
    const box = await Sandbox.withStore();
    const { child, output, finished } = box.start(["watch", "--interval", "0.05"]);
    append(box, "- First note");
    await until(() => output.stdout.includes("Added R-1"));
    renameSync(join(box.root, "steward.db"), join(box.project, "away"));
    await until(() => output.stdout.includes('"damaged"'));
    renameSync(join(box.project, "away"), join(box.root, "steward.db"));
    append(box, "- Second note");
    await until(() => output.stdout.includes("Added R-2"));
    child.kill("SIGTERM");
    const { code, lines } = await finished;
    expect(code).toBe(0);
    expect(lines.map((line) => line.error?.code ?? line.recovered)).toEqual([1, "damaged", 1]);
  });

  test("--once is silent when nothing happened, and fails on a damaged store", async () => {
    const box = await storeWithConflict();
    expect(await box.run(["watch", "--once"])).toMatchObject({ code: 0, stdout: "", stderr: "" });
    box.write(
      ".handoff/demo/steward.db",
      "not a database, though long enough to look like the start of one",
    );
    const broken = await box.run(["watch", "--once"]);
    expect([broken.code, broken.error.code]).toEqual([1, "damaged"]);
  });

  test("--notify gets each escalation once, as data", async () => {
    const box = await storeWithConflict();
    const watch = ["watch", "--once", "--notify", 'cat >> "told-$HANDOFF_ESCALATION"'];
    expect((await box.ok(watch)).notified).toEqual(["E-1"]);
    await box.run(["update", "goal", "$(touch pwned) `touch pwned`", "--base", "1"]);
    expect((await box.ok(watch)).notified).toEqual(["E-2"]);
    expect((await box.run(watch)).stdout).toBe("");
    expect(JSON.parse(box.read("told-E-1")).conflicts[0].text).toBe(POSTGRES);
    expect(JSON.parse(box.read("told-E-2")).proposal.text).toContain("$(touch pwned)");
    expect(existsSync(join(box.project, "pwned"))).toBe(false);
  });

  test("a failed --notify is reported and tried again", async () => {
    const box = await storeWithConflict();
    const { child, output } = box.start([
      "watch",
      "--interval",
      "0.05",
      "--notify",
      "test -e ready",
    ]);
    await until(() => output.stdout.includes("exited 1 for E-1"));
    box.write("ready", "");
    await until(() => output.stdout.includes('"notified":["E-1"]'));
    child.kill();
    expect(output.stdout.trim().split("\n")).toHaveLength(2);
  });

  test("--all covers every store of this user, from anywhere", async () => {
    const box = await Sandbox.withStore();
    await box.ok(["init", "--root", "elsewhere", "--goal", "Write the manual"]);
    for (const file of [MARKDOWN, "elsewhere/handoff.md"]) append(box, "- A note", file);
    const { lines } = await box.run(["watch", "--all", "--once"], { cwd: box.home });
    expect(lines.map(({ root }) => root).sort()).toEqual([
      box.root,
      join(box.project, "elsewhere"),
    ]);
  });

  test("retries what an outage held, with back-off", async () => {
    using jev = new JevStandIn();
    const box = await storeOnJev(jev);
    jev.fault = "unauthorized";
    await box.run(["add", "decisions", POSTGRES]);
    const { child, output } = box.start(["watch", "--interval", "0.05"]);
    await until(() => output.stdout.includes("tried again"));
    jev.fault = undefined;
    await until(() => output.stdout.includes("Added D-1"));
    child.kill();
    expect(jev.requests.length).toBeLessThanOrEqual(4);
    expect((await box.ok(["status"])).pending_escalations).toBe(0);
  });

  test("finishes the proposal of a process that died before its verdict", async () => {
    using jev = new JevStandIn();
    const box = await storeOnJev(jev);
    jev.hold();
    const { child, finished } = box.start(["add", "decisions", POSTGRES]);
    await until(() => jev.inFlight === 1);
    child.kill("SIGKILL");
    await finished;
    jev.release();
    expect((await box.ok(["reconcile"])).results).toEqual([]);
    await box.ok(["config", "set", "judge_deadline_seconds", "1"]);
    await until(async () => (await box.run(["watch", "--once"])).stdout.includes("Added D-1"));
    expect((await box.ok(["status"])).undecided_proposals).toBe(0);
  });
});

describe("install-service", () => {
  /** Puts recording stand-ins for the service managers alone on the PATH. */
  function withManagers(box: Sandbox) {
    const record = '#!/bin/sh\necho "$*" >> "$HOME/calls"\n';
    const crontab = `#!/bin/sh
if [ "$1" = - ]; then /bin/cat > "$HOME/table"; else /bin/cat "$HOME/table"; fi\n`;
    for (const [name, script] of Object.entries({
      systemctl: record,
      launchctl: record,
      crontab,
    })) {
      chmodSync(box.write(`bin/${name}`, script), 0o755);
    }
    return { env: { PATH: join(box.project, "bin") } };
  }

  test.each(["systemd", "launchd"])(
    "%s gets a file with absolute paths, which --remove deletes",
    async (kind) => {
      const box = await Sandbox.withStore({ TYPESAFE_API_KEY: KEY });
      const options = withManagers(box);
      const printed = await box.run(["install-service", "--kind", kind, "--print"], options);
      expect(printed.stderr).toContain("handoff-steward login");
      expect(existsSync(join(box.home, "calls"))).toBe(false);
      const { path } = await box.ok(["install-service", "--kind", kind], options);
      expect(readFileSync(path, "utf8")).toBe(printed.stdout);
      expect(printed.stdout).toContain(COMMAND[0]);
      expect(printed.stdout).not.toContain(KEY);
      expect(readFileSync(join(box.home, "calls"), "utf8")).toMatch(
        /enable handoff-steward|bootstrap gui/,
      );
      await box.ok(["install-service", "--kind", kind, "--remove"], options);
      expect(existsSync(path)).toBe(false);
    },
  );

  test("cron gets one line that runs as written, beside the user's own", async () => {
    const box = await Sandbox.withStore();
    const root = join(box.project, `it's 100% "我的" $store`);
    await box.ok(["init", "--root", root, "--goal-id", "odd", "--goal", "Survive odd paths"]);
    const table = box.write("../home/table", "@daily backup\n");
    const install = ["install-service", "--kind", "cron", "--root", root];
    for (const _ of [1, 2]) await box.ok(install, withManagers(box));
    const [theirs, ours, ...rest] = readFileSync(table, "utf8").trimEnd().split("\n");
    expect([theirs, rest]).toEqual(["@daily backup", []]);
    expect(ours).not.toMatch(/[^\\]%/);
    append(box, "- From cron", `${root.slice(box.project.length)}/handoff.md`);
    Bun.spawnSync(["/bin/sh", "-c", ours.slice("* * * * * ".length).replaceAll("\\%", "%")], {
      env: {},
    });
    expect((await box.ok(["status", "--root", root])).counts.notes).toBe(1);
    await box.ok([...install, "--remove"], withManagers(box));
    expect(readFileSync(table, "utf8")).toBe("@daily backup\n");
  });

  test("a PATH too long for a crontab goes into a script, which --remove deletes", async () => {
    const box = await Sandbox.withStore();
    const env = { PATH: `${withManagers(box).env.PATH}${":/opt/工具/bin".repeat(100)}` };
    const table = box.write("../home/table", "");
    const install = ["install-service", "--kind", "cron"];
    const script = join(box.home, ".local/state/handoff-steward/watch.sh");
    expect((await box.run([...install, "--print"], { env })).stdout).toContain(env.PATH);
    expect(existsSync(script)).toBe(false);
    await box.ok(install, { env });
    expect(readFileSync(table).length).toBeLessThan(1000);
    expect(readFileSync(script, "utf8")).toContain(env.PATH);
    append(box, "- From cron");
    Bun.spawnSync(["/bin/sh", "-c", readFileSync(table, "utf8").slice(10)], { env: {} });
    expect((await box.ok(["status"])).counts.notes).toBe(1);
    await box.ok([...install, "--remove"], { env });
    expect([existsSync(script), readFileSync(table, "utf8")]).toEqual([false, ""]);
  });

  test.each(["systemd", "launchd", "cron"])(
    "%s gets the proxy and its certificate, and a warning in place of a password",
    async (kind) => {
      const box = new Sandbox();
      box.write("ca.pem", "");
      const env = {
        HTTPS_PROXY: "http://127.0.0.1:3128",
        no_proxy: "intranet.test",
        NODE_EXTRA_CA_CERTS: "ca.pem",
        all_proxy: "me:hunter2@127.0.0.1:1080",
        HANDOFF_CHAT_URL: "http://127.0.0.1:8080/v1?api-key=hunter2",
      };
      const { stdout, stderr } = await box.run(["install-service", "--kind", kind, "--print"], {
        env,
      });
      for (const value of [env.HTTPS_PROXY, env.no_proxy, join(box.project, "ca.pem")])
        expect(stdout).toContain(value);
      expect(stderr).toContain("not given HANDOFF_CHAT_URL, all_proxy");
      expect(stdout + stderr).not.toContain("hunter2");
    },
  );

  test("a missing service manager is named", async () => {
    const box = await Sandbox.withStore();
    const { code, stderr } = await box.run(["install-service", "--kind", "cron"], {
      env: { PATH: box.home },
    });
    expect([code, stderr]).toEqual([1, expect.stringContaining("not installed")]);
  });
});
