/** One event as a row, in the timeline and in the news. */
import type { Moment } from "../../../history/timeline.ts";
import { visible } from "../../../text/text.ts";
import { type AddressParams, hrefOf } from "../address.ts";
import { type Child, h } from "../dom.ts";
import { byline, hrefOfId, when, who } from "../parts.ts";

/** `params` are carried along to the version that the row opens. */
export function momentRow(moment: Moment, isShown = false, params: AddressParams = {}): Child {
  const { seq, kind, title, words, why, author, at, version, about } = moment;
  const href =
    version === undefined ? about && hrefOfId(about) : hrefOf("timeline", String(version), params);
  return h(
    `${href ? "a" : "div"}.row.moment.${kind}`,
    { href, "data-key": seq, "aria-current": isShown && "true" },
    h(
      ".row-head",
      {},
      h("strong", {}, visible(title)),
      version !== undefined && h("span.id", {}, `v${version}`),
    ),
    words && h("p.clamp", { dir: "auto" }, visible(words)),
    why && h("p.clamp.why", {}, "Why: ", h("bdi", {}, visible(why))),
    byline(who(author), when(at)),
  );
}
