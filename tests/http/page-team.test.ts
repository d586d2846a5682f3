import { expect } from "bun:test";
import { rmSync, truncateSync } from "node:fs";
import { useBrowser } from "../support/browser.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

async function team(viewport = { width: 1280, height: 800 }) {
  const sandbox = await Sandbox.withStore();
  const server = await Served.start(sandbox);
  const page = await visit(server.link, { viewport });
  await page.sees("Nothing waits for you");
  return {
    sandbox,
    server,
    page,
    async api(command: string, input: object = {}) {
      const { status, json } = await server.post(`/v1/${command.replace(" ", "/")}`, input);
      if (status >= 300) throw new Error(JSON.stringify(json));
      return json;
    },
    open: (place: string) => page.goto(`${server.url}/#/${place}`),
    press: (name: string) => page.getByRole("button", { name, exact: true }).click(),
    async [Symbol.asyncDispose]() {
      await server.stop();
      await page[Symbol.asyncDispose]();
    },
  };
}

browserTest("the board says what was returned, what lapsed, and why a task is stuck", async () => {
  await using scene = await team({ width: 390, height: 800 });
  const { sandbox, page, api, open } = scene;
  await api("task add", { title: "Encode", gate: true });
  await api("task add", { title: "Export" });
  await api("task add", { title: "Deploy", blocked_by: ["T-1", "T-2"] });
  await api("task done", { id: "T-1", as: "codex" });
  await api("task gate", { id: "T-1", verdict: "failed", reason: "Drops frames", as: "gemini" });
  await api("task cancel", { id: "T-2", reason: "Not wanted" });
  const parts = { context: "Stalls", task: "Audit", boundaries: "No edits", return_format: "List" };
  const { id, nonce } = await api("dispatch create", { to: "codex", ...parts, as: "lead" });
  sandbox.write("audit.md", "Two leaks");
  const { receipt } = await sandbox.ok([
    ...["dispatch", "return", id, "--nonce", nonce, "--result", "Two leaks"],
    ...["--wrote", "audit.md", "--as", "codex"],
  ]);
  const slow = await api("task add", { title: "Profile" });
  await api("task claim", { id: slow.id, as: "gemini:s1" });

  await open("tasks");
  await page.sees("returned by codex", '[aria-label="Returned"]');
  expect(await page.texts('[aria-label="In progress"] .id')).toEqual([slow.id]);
  expect(await page.texts('[data-key="T-3"] .stuck')).toEqual([
    "T-1 (gate failed)",
    "T-2 (cancelled)",
  ]);
  const tops = await page
    .locator(".lane")
    .evaluateAll((lanes) => lanes.map((one) => [one.getBoundingClientRect().top, one.ariaLabel]));
  expect(tops.sort(([one], [other]) => Number(one) - Number(other))[0]?.[1]).toBe("In progress");

  await open(`tasks/${id}`);
  await page.sees("✓ writes found");
  await page.sees(receipt.id, '[aria-label="Receipt"]');
  expect(await page.locator(".sheet button").count()).toBe(0);
  sandbox.write("audit.md", "No leaks");
  await page.reload();
  await page.sees("has changed since the return");
  expect(await page.texts('[aria-label="Receipt"] .badge')).toEqual([
    "✕ does not hold up",
    "✕ changed",
  ]);
  truncateSync(sandbox.write("audit.md", ""), 300 << 20);
  await page.reload();
  await page.sees("has changed since the return");
  rmSync(sandbox.write("audit.md", ""));
  await page.reload();
  await page.sees("✕ not found");

  await sandbox.ok(["config", "set", "lease_seconds", "1"]);
  await Bun.sleep(1000);
  await open("tasks");
  await page.sees("gemini:s1 held it; the claim lapsed just now", '[aria-label="Ready"]');
  expect(await page.texts('[aria-label="Returned"] .id')).toEqual([id]);

  await Promise.all(Array.from({ length: 25 }, (_, at) => api("task add", { title: `Job ${at}` })));
  await scene.press("Show more of 26");
  await page.sees("T-30", '[aria-label="Ready"]');
  await page.reload();
  await page.sees("T-30", '[aria-label="Ready"]');
});

browserTest("the person cancels a task, and frees only the claim that was on screen", async () => {
  await using scene = await team();
  const { server, page, api, open, press } = scene;
  await api("task add", { title: "Encode" });
  await api("task add", { title: "Deploy", blocked_by: "T-1" });
  await api("task claim", { id: "T-1", as: "codex" });
  await open("tasks/T-1");
  await press("Free the claim…");
  await page.getByLabel("Acting as").fill("Ada");
  // Another agent takes the task between the click and its arrival.
  await page.route(
    "**/v1/task/release",
    async (route) => {
      await api("task release", { id: "T-1", as: "codex" });
      await api("task claim", { id: "T-1", as: "gemini" });
      await route.continue();
    },
    { times: 1 },
  );
  await press("Free T-1");
  await page.sees("T-1 has changed meanwhile, so nothing was done.");
  expect(await page.getByRole("button", { name: "Free T-1" }).isDisabled()).toBe(true);
  const wrongHolder = { id: "T-1", claim: 2, holder: "codex", force: true, by: "Ada" };
  expect((await server.post("/v1/task/release", wrongHolder)).json.error.code).toBe("not_held");
  expect((await api("task show", { id: "T-1" })).holder).toBe("gemini");

  await press("Leave it");
  await press("Free the claim…");
  await press("Free T-1");
  await page.sees("Freed T-1 from gemini.");
  expect((await api("inbox list", { as: "gemini" })).messages).toMatchObject([
    { kind: "freed", from: "Ada" },
  ]);

  await press("Cancel the task…");
  await page.sees("Deploy", ".deed");
  await press("Cancel T-1");
  await page.sees("Say why first.");
  await page.getByLabel("Reason").fill("The client dropped <b>it</b>");
  await page.reload();
  await press("Cancel T-1");
  await page.sees("Cancelled T-1.");
  expect(await api("task show", { id: "T-1" })).toMatchObject({
    status: "cancelled",
    closed_by: "Ada",
    cancel_reason: "The client dropped <b>it</b>",
  });
  expect(await page.locator(".sheet button").count()).toBe(0);
});

browserTest("the person writes to the agents, and opening a message leaves it unread", async () => {
  await using scene = await team();
  const { page, api, open, press } = scene;
  for (const as of ["codex:s1", "gemini:s2"]) {
    await api("task claim", { id: (await api("task add", { title: `For ${as}` })).id, as });
  }
  await open("messages");
  await page.sees("Likely to hear it soon: codex:s1, gemini:s2.");
  await page.getByLabel("To", { exact: true }).fill("nobody");
  await page.sees("Nobody of that name");
  await page.getByLabel("To", { exact: true }).fill("Codex");
  await page.sees("Likely to hear it soon: codex:s1.");
  await page.getByLabel("From").fill("Ada");
  const text = `<b>Stop</b> ${"and rebase ".repeat(40)}today`;
  const box = page.getByLabel("Message", { exact: true });
  await box.fill(text);
  await page.reload();
  await press("Send");
  await page.sees("Sent M-1 to Codex.");
  expect(await box.inputValue()).toBe("");

  await page.locator('[data-key="M-1"]').click();
  await page.sees(text, ".sheet");
  await page.sees("not marked as read");
  expect((await api("inbox read", { as: "codex:s1" })).messages).toMatchObject([
    { from: "Ada", text },
  ]);
  await page.sees("read by codex:s1");

  await Promise.all(Array.from({ length: 31 }, (_, at) => api("journal add", { text: `N${at}` })));
  await open("messages?list=journal");
  await press("Show more of 31");
  await page.locator('[data-key="J-1"]').click();
  await page.sees("← Journal");
  expect(page.url()).toEndWith("#/messages/J-1");
  await open("messages/M-9");
  await page.sees("There is no message M-9.");
});

browserTest("a handoff shows how its check went and what it allows, also once closed", async () => {
  await using scene = await team();
  const { sandbox, page, open } = scene;
  const create = (...more: string[]) => sandbox.ok(["handoff", "create", "--next", ...more]);
  await create("Fix the header", "--check", "exit 3");
  await create("Look it over", "--check", "exit 0", "--write-authorized", "no");
  await open("handoffs");
  await page.sees("✕ failed, exit 3", '[data-key="H-1"]');
  await page.sees("implement and close", '[data-key="H-1"]');
  await page.sees("✓ passed", '[data-key="H-2"]');
  await page.sees("read-only", '[data-key="H-2"]');
  expect(await page.locator('[data-key="H-2"]').textContent()).not.toContain("implement");

  await sandbox.ok(["handoff", "close", "H-1", "--summary", "Fixed upstream"]);
  await page.getByRole("region", { name: "Closed" }).getByText("Fix the header").click();
  await page.sees("Fixed upstream");
  expect(page.url()).toEndWith("#/handoffs/H-1");
  expect(await page.locator(".sheet button").count()).toBe(0);
});
