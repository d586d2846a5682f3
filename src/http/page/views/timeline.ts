/** What has happened, and the difference that any version made. */
import type { Moment } from "../../../history/timeline.ts";
import { count, visible } from "../../../text/text.ts";
import { countParam, hrefOf, param, setParams } from "../address.ts";
import { read } from "../api.ts";
import { type Child, h } from "../dom.ts";
import { draftField, dropDraft } from "../drafts.ts";
import { byline, moreButton, when, who } from "../parts.ts";
import type { PageState, PageView } from "../view.ts";
import { differenceRows, readDifference, type VersionDifference } from "./difference.ts";
import { momentRow } from "./moment.ts";
import { rollbackButton, rollbackCard } from "./rollback.ts";

const PAGE = 60;

/** `part` is a version, or a span such as 3..17. */
function spanOf(part: string | undefined, latest: number): [from: string | number, to: string] {
  const [first = "", last] = (part ?? String(latest)).split("..");
  if (last) return [first, last];
  // Only the version that was asked for may be named as unknown.
  const number = Number(first);
  return [Number.isInteger(number) && number > 0 && number <= latest ? number - 1 : 0, first];
}

export const timelineView: PageView = async (part, shell) => {
  const limit = countParam("shown", PAGE);
  const [start, back] = [param("rollback"), param("to")];
  const isPreview = start !== undefined && back !== undefined;
  const [from, to] = isPreview ? [start, back] : spanOf(part, shell.overview.version);
  const [{ moments, more, why }, difference] = await Promise.all([
    read("timeline", { limit, version: to }),
    readDifference(from, to),
  ]);
  const isShown = ({ version = -1 }: Moment): boolean =>
    version === difference.to.version ||
    (version > difference.from && version < difference.to.version);
  const carried = { shown: param("shown") };
  return () =>
    h(
      ".split.wide",
      {},
      h(
        "nav.list.timeline",
        { "aria-label": "Events" },
        moments.map((moment) => momentRow(moment, isShown(moment), carried)),
        more && moreButton("Show earlier", () => setParams({ shown: limit + PAGE })),
      ),
      isPreview
        ? rollbackCard(difference, shell)
        : changesCard(difference, why, compareForm(part, difference, shell), shell),
    );
};

function compareForm(part = "", { from, to }: VersionDifference, shell: PageState): Child {
  const keyOf = (name: string): string => `compare ${part} ${name}`;
  const onsubmit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    for (const name of form.keys()) dropDraft(shell, keyOf(name));
    const span = `${Number(form.get("from"))}..${Number(form.get("to"))}`;
    location.hash = hrefOf("timeline", span, { shown: param("shown") });
  };
  const limits = { type: "number", min: 0, max: shell.overview.version, required: true };
  const field = (name: string, value: number): Child =>
    draftField(
      shell,
      keyOf(name),
      "input",
      { name, ...limits, "aria-label": `${name} version` },
      String(value),
    );
  return h(
    "form",
    { onsubmit },
    field("from", from),
    "to",
    field("to", to.version),
    h("button", {}, "Compare"),
  );
}

function changesCard(
  difference: VersionDifference,
  why: string | undefined,
  form: Child,
  shell: PageState,
): Child {
  const { from, to, total } = difference;
  const single = to.version - from === 1 || (to.version === 0 && from === 0);
  const earlier = [...new Set([from, to.version])].filter((one) => one < shell.overview.version);
  return h(
    "section.card.detail.changes",
    {},
    h(
      ".case-head",
      {},
      h(
        "div",
        {},
        h("h2", {}, single ? `Version ${to.version}` : `Version ${from} to ${to.version}`),
        byline(
          single ? who(to.updated_by) : count(total, "difference"),
          when(to.updated_at),
          h("code", {}, to.doc_hash.slice(0, 8)),
        ),
        single && why && h("p.why", {}, "Why: ", h("bdi", {}, visible(why))),
      ),
      form,
    ),
    differenceRows(difference),
    total === 0 &&
      h(
        "p.aside",
        {},
        single && to.version === 0
          ? "The document began with its goal alone."
          : "The two versions say the same.",
      ),
    earlier.length > 0 &&
      h(
        "footer",
        {},
        earlier.map((version) => rollbackButton(version, shell)),
      ),
  );
}
