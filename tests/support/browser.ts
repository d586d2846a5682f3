import { afterAll, test } from "bun:test";
import { type Browser, chromium, firefox } from "playwright-core";
import { Sandbox } from "./sandbox.ts";
import { lacks } from "./tools.ts";

const find = (...names: string[]) => names.map((name) => Bun.which(name)).find(Boolean);

/** Firefox resolves no name, so it fetches nothing for itself. The page is at an address. */
const NO_BACKGROUND_NETWORK = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.normandy.enabled": false,
  "browser.region.update.enabled": false,
  "dom.push.connection.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

const ENGINES = {
  Chromium: {
    executablePath: find("chromium", "chromium-browser", "google-chrome"),
    launch: (options) => chromium.launch(options),
  },
  Firefox: {
    executablePath: find("firefox-esr", "firefox"),
    // This channel drives an ordinary Firefox over WebDriver BiDi, and not Playwright's own build.
    launch: (options) =>
      firefox.launch({
        ...options,
        channel: "moz-firefox",
        firefoxUserPrefs: NO_BACKGROUND_NETWORK,
      }),
  },
};

/** One browser for a file's tests. */
export function useBrowser(engine: keyof typeof ENGINES = "Chromium") {
  const { executablePath, launch } = ENGINES[engine];
  let launched: Promise<Browser> | undefined;
  afterAll(async () => (await launched)?.close(), 60_000);

  /**
   * Opens an address in a new profile. Leaving the scope fails the test if the page threw or looked
   * elsewhere.
   */
  async function visit(address: string, options: Parameters<Browser["newContext"]>[0] = {}) {
    launched ??= launch({ executablePath, env: new Sandbox().env });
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
  return { visit, browserTest: test.skipIf(lacks(engine, executablePath)) };
}
