import { afterAll, test } from "bun:test";
import { type Browser, chromium } from "playwright-core";
import { Sandbox } from "./sandbox.ts";
import { lacks } from "./tools.ts";

const executablePath = ["chromium", "chromium-browser", "google-chrome"]
  .map((name) => Bun.which(name))
  .find(Boolean);

/** One Chromium for a file's tests. */
export function useBrowser() {
  let launched: Promise<Browser> | undefined;
  afterAll(async () => (await launched)?.close());

  /**
   * Opens an address in a new profile. Leaving the scope fails the test if the page threw or looked
   * elsewhere.
   */
  async function visit(address: string, options: Parameters<Browser["newContext"]>[0] = {}) {
    launched ??= chromium.launch({ executablePath, env: new Sandbox().env });
    const context = await (await launched).newContext(options);
    const page = await context.newPage();
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      "request",
      (request) =>
        new URL(request.url()).origin !== new URL(address).origin && faults.push(request.url()),
    );
    await page.goto(address);
    return Object.assign(page, {
      /** Waits until the words are on the page. */
      sees: (words: string, within = "body") =>
        page.locator(within).getByText(words).first().waitFor(),
      texts: (selector: string) => page.locator(selector).allTextContents(),
      tab: (name: string) =>
        page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click(),
      async [Symbol.asyncDispose]() {
        await context.close();
        if (faults.length > 0) throw new Error(faults.join("\n"));
      },
    });
  }
  return { visit, browserTest: test.skipIf(lacks("Chromium", executablePath)) };
}
