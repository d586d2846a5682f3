/** Escalations for the page's tests. */
import type { Sandbox } from "./sandbox.ts";

export const say = (topic: string, value: string) => ({
  section: "decisions",
  author_ref: `${value}-fan`,
  content: { text: `The ${topic} is ${value}`, key: topic, value },
});

/** For each topic, red goes live and blue is held. */
export const clash = (sandbox: Sandbox, ...topics: string[]) =>
  sandbox.submit(topics.flatMap((topic) => [say(topic, "red"), say(topic, "blue")]));

export const decisions = async (sandbox: Sandbox) =>
  (await sandbox.ok(["show"])).decisions.map(({ text }) => text);

export const rulings = async (sandbox: Sandbox) =>
  (await sandbox.ok(["escalations", "--all"])).escalations.map(
    ({ ruling }) => ruling && `${ruling.outcome} ${ruling.by} ${ruling.via}`,
  );

export const button = (page, name: string | RegExp) => page.getByRole("button", { name }).first();

/** Opens the amendment of the case on screen, and types on at its end. */
export async function amend(page, words: string) {
  await button(page, /^Amend/).click();
  await page.locator("textarea:focus").waitFor();
  await page.keyboard.type(words);
}
