import { expect } from "bun:test";
import { FEATURES } from "../../src/catalog/features.ts";
import { appendVersion } from "../../src/gate/plan.ts";
import { Store } from "../../src/store/store.ts";
import { useBrowser } from "../support/browser.ts";
import { DENO, DENO_ENV, Sandbox } from "../support/sandbox.ts";
import { Served } from "../support/server.ts";

const { visit, browserTest } = useBrowser();

browserTest(
  "empty views say what to do, and the command line's writes appear in each",
  async () => {
    const sandbox = await Sandbox.withStore();
    await using server = await Served.start(sandbox);
    await using page = await visit(server.link, {
      permissions: ["clipboard-read", "clipboard-write"],
    });
    await page.sees("Nothing waits for you");

    await page.tab("Document");
    await page.sees("handoff-steward add decisions");
    await sandbox.ok(["add", "decisions", "Uploads time out after 30 s"]);
    await page.sees("Uploads time out after 30 s");
    await sandbox.ok(["update", "D-1", "Uploads time out after 60 s"]);
    await page.getByRole("link", { name: "supersedes D-1" }).click();
    await page.sees("Lineage of D-2");
    expect(await page.texts(".lineage .id, .lineage .badge")).toEqual([
      "D-2",
      "live",
      "D-1",
      "superseded",
    ]);
    await page.getByRole("link", { name: "version 2" }).click();
    await page.sees("D-2 superseded D-1", ".timeline");
    expect(await page.texts(".changes mark")).toEqual(["30", "60"]);
    await page.getByRole("link", { name: "2 changes since your last visit" }).click();
    await page.getByRole("link", { name: "Compare the document" }).click();
    await page.sees("Version 0 to 2");
    expect(await page.texts(".changes .words")).toEqual(["Uploads time out after 60 s"]);

    await page.tab("Tasks");
    await page.sees("No tasks yet");
    await server.post("/v1/task/add", { title: "Encode" });
    await server.post("/v1/task/add", { title: "Deploy", blocked_by: "T-1" });
    await page.sees("Deploy", '[aria-label="Blocked"]');
    await sandbox.ok(["task", "claim", "--as", "codex"]);
    await page.sees("codex", '[aria-label="In progress"]');
    expect((await server.post("/v1/task/claim", { id: "T-1", as: "gemini" })).status).toBe(409);
    await sandbox.ok(["task", "done", "T-1", "--as", "codex", "--result", "Two codecs"]);
    await page.sees("Deploy", '[aria-label="Ready"]');
    await page.getByRole("region", { name: "Done" }).getByText("Encode").click();
    await page.sees("Two codecs");

    await page.tab("Handoffs");
    await page.sees("No handoff is open");
    const { prompt } = await sandbox.ok([
      "handoff",
      "create",
      "--next",
      "Fix the header",
      "--check",
      "npm test",
    ]);
    await page.getByRole("button", { name: "Copy the prompt" }).click();
    await page.sees("is copied");
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(prompt);
  },
);

browserTest("markup stays text in every view, which all fit a narrow, dark window", async () => {
  const markup = `<img src=x onerror="document.title='run'"><script>alert(1)</script>${"w".repeat(90)}`;
  const sandbox = new Sandbox({ HANDOFF_AUTHOR: markup });
  await sandbox.ok(["init", "--goal-id", "demo", "--goal", markup]);
  const content = {
    text: `${markup}\u202e`,
    key: markup,
    basis: markup,
    evidence: ["javascript:alert(1)", markup],
  };
  await sandbox.submit(
    ["one", "other"].map((value) => ({ section: "decisions", content: { ...content, value } })),
  );
  await sandbox.ok(["task", "add", markup, "--description", markup]);
  await sandbox.ok(["handoff", "create", "--next", markup, "--check", markup]);
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link, {
    colorScheme: "dark",
    viewport: { width: 360, height: 700 },
  });
  await page.sees(`${markup}\\u202e`, ".side");
  for (const [view, where] of Object.entries({
    "escalations/E-1": ".side",
    document: ".entry",
    "document/D-1": ".lineage",
    timeline: ".changes",
    tasks: ".board",
    "tasks/T-1": ".sheet",
    handoffs: '[data-key="H-1"]',
  })) {
    await page.goto(`${server.url}/#/${view}`);
    await page.sees(markup, where);
    expect(await page.locator("main img, body script, a:not([href^='#/'])").count()).toBe(0);
    expect([
      view,
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    ]).toEqual([view, true]);
  }
  expect(await page.title()).toBe("(1) demo · handoff-steward");
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe(
    "rgb(16, 19, 23)",
  );
});

browserTest(
  "without the link it shows nothing, and it says when an id or the server is gone",
  async () => {
    const server = await Served.start(await Sandbox.withStore());
    await using page = await visit(server.url);
    await page.sees("Open the link that the server printed");
    expect(await page.content()).not.toContain("video pipeline");
    await page.goto(server.link);
    await page.sees("Ship the video pipeline");
    await page.goto(`${server.url}/#token=0123`);
    await page.waitForURL(`${server.url}/`);
    await page.goto(`${server.url}/#/document/D-9`);
    await page.reload();
    await page.sees("There is no D-9.");
    await server.stop();
    await page.sees("The server does not answer.");
  },
);

browserTest("at 10,000 entries a view reads a screenful, and any entry can be found", async () => {
  const sandbox = await Sandbox.withStore();
  const store = new Store(sandbox.root, sandbox.environment, FEATURES);
  await store.write("seed", (tx) => {
    for (let start = 1; start <= 10_000; start += 100) {
      const put = Array.from({ length: 100 }, (_, n) => ({
        id: `D-${start + n}`,
        text: `Rule k${start + n}`,
        author_ref: "seed",
      }));
      appendVersion(tx, { put, retire: [] }, {});
    }
  });
  await store.close();
  await using server = await Served.start(sandbox);
  await using page = await visit(server.link);
  await page.tab("Document");
  await page.getByRole("link", { name: "See all 10,000" }).click();
  await page.getByRole("button", { name: "Show older" }).click();
  await page.sees("Rule k9801");
  expect(await page.locator(".entry").count()).toBe(200);
  await page.keyboard.press("/");
  await page.keyboard.type("k4242");
  await page.sees("Rule k4242");
  await page.goto(`${server.url}/#/timeline/0..100`);
  await page.sees("9,800 more are left out");
  const largest = await page.evaluate(() =>
    Math.max(...performance.getEntriesByType("resource").map((one) => one.decodedBodySize)),
  );
  expect(largest).toBeLessThan(100_000);
});

browserTest("Deno serves the same page, with rulings and live updates", async () => {
  const sandbox = await Sandbox.withStore();
  await sandbox.submit(
    ["red", "blue"].map((value) => ({
      section: "decisions",
      content: { text: value, key: "door", value },
    })),
  );
  const server = await Served.start(sandbox, undefined, { command: DENO, env: DENO_ENV });
  await using page = await visit(server.link);
  await page.getByRole("button", { name: "Accept, superseding D-1" }).click();
  await page.sees("Nothing waits for you");
  await page.tab("Document");
  await sandbox.ok(["add", "notes", "Written by the binary"]);
  await page.sees("Written by the binary");
  expect((await sandbox.ok(["show", "D-2"])).text).toBe("blue");
  expect(await server.stop()).toMatchObject({ code: 0, stderr: "" });
});
