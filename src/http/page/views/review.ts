/** Notes that have gone stale, and replacements made on trust, each with a button that mends it. */
import type { FindingMend } from "../../../review/finding.ts";
import type { Reads } from "../../reads/index.ts";
import { act, actButton, type DeedReport } from "../act.ts";
import { countParam, setParams } from "../address.ts";
import { call, read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { amount, badge, byline, empty, idTag, moreButton, when, who, words } from "../parts.ts";
import type { PageState, PageView } from "../view.ts";
import { change, undoDeed } from "./entry-deeds.ts";
import { formLink } from "./entry-form.ts";
import { movedOn } from "./task-actions.ts";

const PAGE = 50;

type ShownFinding = Reads["findings"]["result"]["shown"][number];
type TrustedReplacement = Reads["trusted"]["result"]["shown"][number];

async function recheck(by: string): Promise<DeedReport> {
  const { opened, problem } = await call<{ opened: string[]; problem?: string }>("/v1/recheck", {
    unreviewed: true,
    as: by,
  });
  if (problem) return { text: problem, tone: "held" };
  if (opened.length > 0) return { text: `The judge opened ${opened.join(", ")}.`, tone: "held" };
  return { text: "The judge found no clash." };
}

function mendButtons(mend: FindingMend, base: number, shell: PageState): Child {
  switch (mend.action) {
    case "cite": {
      const { id, evidence, drop_evidence } = mend;
      const input = { target: id, evidence, drop_evidence };
      const again = drop_evidence.length === 0 ? "It still holds" : "Cite the new path";
      return [
        actButton(evidence.length > 0 ? again : "Drop the citation", () =>
          change(shell, { command: "update", input, base }),
        ),
        formLink(shell, "correct", id, `Correct ${id}`),
      ];
    }
    case "remove": {
      const { ids } = mend;
      return actButton(`Remove ${ids.length > 1 ? `all ${amount(ids.length)}` : ids[0]}`, () =>
        change(
          shell,
          ...ids.map((id) => ({ command: "remove" as const, input: { ids: [id] }, base })),
        ),
      );
    }
    case "rewrite_state":
      return formLink(shell, "correct", "current_state", "Rewrite the current state");
    case "release": {
      const { id, claim } = mend;
      const write = async (by: string): Promise<string> => {
        await call("/v1/task/release", { id, claim, force: true, by, as: by });
        return `${id} is free again.`;
      };
      return actButton(`Free ${id}`, () => act(shell, { write, explain: movedOn(id) }));
    }
    case "recheck":
      return actButton("Ask the judge now", () =>
        act(shell, { waiting: "Waiting for the judge…", write: recheck }),
      );
  }
}

function quote({ id, text }: { id: string; text: string }, was = false): Child {
  return h(was ? ".quoted.was" : ".quoted", {}, idTag(id), words(text));
}

function findingRow(finding: ShownFinding, base: number, shell: PageState): Child {
  const { kind, ids, message, mend, quoted } = finding;
  const write = async (by: string): Promise<string> => {
    await call("/v1/review", { dismiss: ids[0], kind, as: by });
    return "Dismissed, until its facts change.";
  };
  return h(
    ".entry.finding",
    { "data-key": `${kind} ${ids[0]}` },
    h(
      "div",
      {},
      h("p", {}, badge(kind, "held")),
      words(message.replace(/ The command .*/, "")),
      quoted.map((entry) => quote(entry)),
      h(
        ".form-foot",
        { "data-key": "foot" },
        mendButtons(mend, base, shell),
        actButton("Dismiss", () => act(shell, { write }), { class: "dismiss" }),
      ),
    ),
  );
}

function trustedRow(replacement: TrustedReplacement, shell: PageState): Child {
  const { version, author, at, summary, replaced, successors, obstacle } = replacement;
  const ids = replaced.map(({ id }) => id);
  return h(
    ".entry.finding",
    { "data-key": version },
    h(
      "div",
      {},
      replaced.map((entry) => quote(entry, true)),
      successors.map((entry) => quote(entry)),
      summary && h(".note", {}, words(`Why: ${summary}`)),
      byline(
        [who(author), " replaced ", who(replaced.map(({ author_ref }) => author_ref).join(", "))],
        when(at),
        obstacle && `cannot be undone: ${obstacle}`,
      ),
      !obstacle &&
        h(
          ".form-foot",
          {},
          actButton(`Undo, and put ${ids.join(", ")} back`, () =>
            act(shell, undoDeed(ids[0] ?? "", version)),
          ),
        ),
    ),
  );
}

export const reviewView: PageView = async (_, shell) => {
  const limit = countParam("limit", PAGE);
  const [findings, trusted] = await Promise.all([
    read("findings", { limit }),
    read("trusted", { limit }),
  ]);
  const card = (title: string, note: string, rows: Child[], more: boolean): Child =>
    rows.length > 0 &&
    h(
      "section.card",
      { "data-key": title, "aria-label": title },
      h("h2.card-title", {}, title, h("span.note", {}, note)),
      rows,
      more && moreButton("Show more", () => setParams({ limit: limit + PAGE })),
    );
  return () =>
    h(
      ".stack.reading",
      {},
      findings.total === 0 &&
        empty("Nothing is stale", "Notes appear here when their files, branches or claims go."),
      card(
        "Gone stale",
        amount(findings.total),
        findings.shown.map((finding) => findingRow(finding, findings.version, shell)),
        findings.total > limit,
      ),
      card(
        "Replaced on trust",
        "nobody ruled on these",
        trusted.shown.map((replacement) => trustedRow(replacement, shell)),
        trusted.more,
      ),
    );
};
