/** The form in which the person writes to the agents. */

import { EVERYBODY, hears, isAddressOf, mailboxesOf } from "../../../team/address.ts";
import type { Message } from "../../../team/messages/inbox.ts";
import { act, actButton } from "../act.ts";
import { call } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { draft, draftField, dropDraft } from "../drafts.ts";
import { amount, announce, who } from "../parts.ts";
import { person, personField } from "../person.ts";
import type { PageState } from "../view.ts";

const RECIPIENT = "message to";
const TEXT = "message text";
const MOST_NAMED = 10;

function recipient(shell: PageState): string {
  return draft(shell, RECIPIENT)?.trim() || EVERYBODY;
}

function audience(to: string, atWork: readonly string[]): Child {
  const likely = atWork.filter((reader) => hears(to, reader));
  const isForAll = isAddressOf(to, EVERYBODY);
  if (likely.length === 0) {
    const nobody = isForAll ? "Nobody" : "Nobody of that name";
    return `${nobody} is known to be at work, so it will wait in the inbox and the brief.`;
  }
  return [
    "Likely to hear it soon: ",
    likely.slice(0, MOST_NAMED).map((reader, at) => [at > 0 && ", ", who(reader)]),
    likely.length > MOST_NAMED && ` and ${amount(likely.length - MOST_NAMED)} more`,
    isForAll ? ". Later sessions find it in their brief." : ".",
  ];
}

async function send(shell: PageState): Promise<void> {
  const [to, text] = [recipient(shell), draft(shell, TEXT)];
  if (!text?.trim()) return announce("Write the message first.", "held");
  await act(shell, {
    async write(by) {
      const { id } = await call<Message>("/v1/inbox/send", { to, text, as: by });
      // What was typed while it was on its way has not been sent.
      if (draft(shell, TEXT) === text) dropDraft(shell, TEXT);
      return `Sent ${id} to ${to}.`;
    },
  });
}

export function composer(shell: PageState, atWork: readonly string[]): Child {
  const others = atWork.filter((reader) => reader !== person(shell).trim());
  const tools = others.map((reader) => mailboxesOf(reader)[1]);
  const addresses = [...new Set([EVERYBODY, ...tools, ...others])];
  const to = { list: "addresses", placeholder: "all, or a tool or an author", maxlength: 200 };
  return h(
    "section.card.sheet.compose",
    { "data-key": "compose", "aria-label": "Write to the agents", oninput: shell.repaint },
    h("label.recipient", {}, "To", draftField(shell, RECIPIENT, "input", to)),
    h(
      "datalist",
      { id: "addresses" },
      addresses.map((value) => h("option", { value })),
    ),
    draftField(shell, TEXT, "textarea", {
      rows: 3,
      "aria-label": "Message",
      placeholder: "Write to the agents",
    }),
    h("p.note", {}, audience(recipient(shell), others)),
    h(
      ".buttons",
      {},
      actButton("Send", () => send(shell), { class: "primary" }),
      personField(shell, "From"),
    ),
  );
}
