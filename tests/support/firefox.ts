/** An ordinary Firefox, driven over WebDriver BiDi. Playwright needs a build of its own. */
import { once } from "node:events";
import { dirname } from "node:path";
import { Sandbox, until } from "./sandbox.ts";

export const FIREFOX = Bun.which("firefox-esr") ?? Bun.which("firefox");

/** It resolves no name, so it fetches nothing for itself. The page is at a loopback address. */
const PREFERENCES = {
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

/** WebDriver's codes for keys that type nothing. */
const KEYS = { Control: "\uE009", Enter: "\uE007" };

export async function openFirefox(address: string) {
  const sandbox = new Sandbox();
  const lines = Object.entries(PREFERENCES).map(([name, to]) => `user_pref("${name}", ${to});`);
  const profile = dirname(sandbox.write("profile/user.js", lines.join("\n")));
  const flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile];
  const { output, finished } = sandbox.start(flags, { command: [FIREFOX] });
  const endpoint = () => /BiDi listening on (\S+)\n/.exec(output.stderr)?.[1];
  await until(endpoint, "Firefox");
  const socket = new WebSocket(`${endpoint()}/session`);
  await once(socket, "open");

  const faults: string[] = [];
  const calls: PromiseWithResolvers<unknown>[] = [];
  socket.onmessage = ({ data }) => {
    const { type, id, result, message, params } = JSON.parse(data);
    if (type === "success") calls[id].resolve(result);
    else if (type === "error") calls[id].reject(new Error(message));
    else if (params.level === "error") faults.push(params.text);
  };
  function send(method: string, params = {}) {
    const id = calls.push(Promise.withResolvers()) - 1;
    socket.send(JSON.stringify({ id, method, params }));
    return calls[id].promise;
  }

  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  const { context } = await send("browsingContext.create", { type: "tab" });
  const goTo = (url: string) =>
    send("browsingContext.navigate", { context, url, wait: "complete" });
  await goTo(address);

  /** Runs a function of strings in the page, and returns its result in BiDi's form. */
  async function inPage(job: (...words: string[]) => unknown, ...words: string[]) {
    const { result, exceptionDetails } = await send("script.callFunction", {
      functionDeclaration: String(job),
      arguments: words.map((value) => ({ type: "string", value })),
      target: { context },
      awaitPromise: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.text);
    return result;
  }

  /** Waits for the first such element that holds the words. */
  async function find(selector: string, words: string) {
    const first = (among, text) =>
      [...document.querySelectorAll(among)].find((one) => one.textContent.includes(text));
    let sharedId: string | undefined;
    await until(async () => {
      ({ sharedId } = await inPage(first, selector, words));
      return sharedId;
    }, `"${words}" in ${selector}`);
    return { sharedId };
  }

  const perform = (type: string, actions: object[]) =>
    send("input.performActions", { context, actions: [{ type, id: type, actions }] });
  const down = (value: string) => ({ type: "keyDown", value });
  const up = (value: string) => ({ type: "keyUp", value });

  return {
    goTo,
    sees: (words: string, within = "body") => find(within, words),
    address: async () => (await inPage(() => location.href)).value,
    async click(selector: string, words: string) {
      const element = await find(selector, words);
      await send("script.callFunction", {
        functionDeclaration: "(element) => element.scrollIntoView({ block: 'center' })",
        arguments: [element],
        target: { context },
        awaitPromise: false,
      });
      await perform("pointer", [
        { type: "pointerMove", x: 0, y: 0, origin: { type: "element", element } },
        { type: "pointerDown", button: 0 },
        { type: "pointerUp", button: 0 },
      ]);
    },
    type: (words: string) =>
      perform(
        "key",
        [...words].flatMap((letter) => [down(letter), up(letter)]),
      ),
    chord(...names: (keyof typeof KEYS)[]) {
      const codes = names.map((name) => KEYS[name]);
      return perform("key", [...codes.map(down), ...codes.toReversed().map(up)]);
    },
    /** Leaving the scope fails the test if the page threw or logged an error. */
    async [Symbol.asyncDispose]() {
      await send("browser.close");
      await finished;
      if (faults.length > 0) throw new Error(faults.join("\n"));
    },
  };
}
