/**
 * Rolling back, after a look at what that changes. The address names the version that the preview
 * starts from, so a write in the meantime is refused and never undone unseen.
 */
import type { RolledBack } from "../../../gate/commands/rule.ts";
import { count } from "../../../text/text.ts";
import { act, actButton, type Deed } from "../act.ts";
import { hrefOf, setParams } from "../address.ts";
import { call } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { byline } from "../parts.ts";
import { personField } from "../person.ts";
import type { PageState } from "../view.ts";
import { differenceRows, type VersionDifference } from "./difference.ts";

function rollBack(to: number, from: number): Deed {
  return {
    async write(by) {
      const { version } = await call<RolledBack>("/v1/rollback", { to, if_version: from, as: by });
      history.pushState(null, "", hrefOf("timeline", String(version)));
      return { text: `Version ${version} equals version ${to}.`, undo: rollBack(from, version) };
    },
    explain: ({ code, message }) =>
      code === "document_moved" ? { text: message, tone: "held" } : undefined,
  };
}

export function rollbackButton(to: number, shell: PageState): Child {
  const onclick = (): void => setParams({ rollback: shell.overview.version, to }, "push");
  return h("button", { type: "button", onclick }, `Roll back to version ${to}…`);
}

export function rollbackCard(difference: VersionDifference, shell: PageState): Child {
  const { from, total } = difference;
  const [to, latest] = [difference.to.version, shell.overview.version];
  const button = (label: string, onclick: () => void): Child =>
    h("button", { type: "button", "data-key": label, onclick }, label);
  return h(
    "section.card.detail.changes",
    { "data-key": "rollback" },
    h(
      ".case-head",
      {},
      h(
        "div",
        {},
        h("h2", {}, `Roll back to version ${to}?`),
        byline(
          total === 0 ? "It would change nothing" : `It would make ${count(total, "change")}`,
          "Tasks, handoffs and settings stay",
          "It can be undone",
        ),
      ),
    ),
    differenceRows(difference),
    latest !== from &&
      h("p.trouble", { role: "alert" }, "The document has changed since this preview was made."),
    h(
      "footer",
      {},
      latest === from
        ? total > 0 &&
            actButton("Roll back", () => act(shell, rollBack(to, from)), { "data-key": "confirm" })
        : button("Preview again", () => setParams({ rollback: latest })),
      button("Cancel", () => setParams({ rollback: undefined, to: undefined })),
      personField(shell),
    ),
  );
}
