/**
 * `npm run screenshots -- FOLDER [--readme]` shoots every view of the page on a sample store,
 * narrow and wide, light and dark. `--readme` also refreshes the picture in docs/images.
 */
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { BINARY, fillStore } from "./screenshots/sample-store.ts";

const README_IMAGE = join(import.meta.dirname, "..", "docs", "images", "escalation.png");

/** The name of each picture, and its address after `#/`. */
const VIEWS = {
  escalations: "escalations/E-1",
  document: "document",
  lineage: "document/D-1",
  review: "review",
  timeline: "timeline",
  changes: "timeline/1..6",
  tasks: "tasks",
  task: "tasks/T-2",
  handoffs: "handoffs",
  messages: "messages",
  news: "news",
  sharing: "sharing",
};

const { values, positionals } = parseArgs({
  options: { readme: { type: "boolean" } },
  allowPositionals: true,
});
const [folder] = positionals;
const executablePath = Bun.which("chromium");
if (!folder) throw new Error("Name a folder: npm run screenshots -- FOLDER [--readme]");
if (!executablePath) throw new Error("Install Chromium first: no `chromium` is on the PATH.");

async function signIn(browser: Browser, link: string, as: BrowserContextOptions): Promise<Page> {
  const page = await browser.newPage({ reducedMotion: "reduce", ...as });
  await page.goto(link);
  await page.getByRole("navigation", { name: "Views" }).waitFor();
  return page;
}

/** It loads the page afresh, since nothing else tells a drawn view from the one before it. */
async function show(page: Page, address: string): Promise<void> {
  await page.evaluate((hash) => history.replaceState(null, "", hash), `#/${address}`);
  await page.reload();
  await page.getByRole("navigation", { name: "Views" }).waitFor();
}

async function shootAll(browser: Browser, link: string, into: string): Promise<void> {
  const page = await signIn(browser, link, {});
  for (const [name, address] of Object.entries(VIEWS)) {
    await show(page, address);
    for (const width of [390, 1280]) {
      await page.setViewportSize({ width, height: 844 });
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        const path = join(into, `${name}-${width}-${colorScheme}.png`);
        await page.screenshot({ path, fullPage: true, animations: "disabled" });
      }
    }
  }
}

async function shootReadme(browser: Browser, link: string): Promise<void> {
  const viewport = { width: 1200, height: 640 };
  const page = await signIn(browser, link, { viewport, deviceScaleFactor: 1.5 });
  await show(page, VIEWS.escalations);
  const height = await page.evaluate(() => document.documentElement.scrollHeight);
  await page.setViewportSize({ ...viewport, height });
  await page.screenshot({ path: README_IMAGE, animations: "disabled" });
}

const scratch = mkdtempSync(join(tmpdir(), "handoff-shots-"));
using cleanUp = new DisposableStack();
cleanUp.defer(() => rmSync(scratch, { recursive: true, force: true }));
const env = { HOME: join(scratch, "home"), PATH: "/usr/bin:/bin" };
const project = join(scratch, "video");
for (const path of [env.HOME, project, folder]) mkdirSync(path, { recursive: true });
fillStore(project, env);

await using server = Bun.spawn([BINARY, "serve", "--port", "0", "--as", "Ada"], {
  cwd: project,
  env,
});
const { value: firstLine } = await server.stdout.getReader().read();
const { url, token } = JSON.parse(new TextDecoder().decode(firstLine));
const link = `${url}/#token=${token}`;
await using browser = await chromium.launch({ executablePath, env });
if (values.readme) await shootReadme(browser, link);
await shootAll(browser, link, folder);
console.log(`The pictures are in ${folder}.`);
