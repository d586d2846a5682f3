/** Building the page. A string only becomes a text node, so nobody's words can become markup. */

export type Child = Node | string | number | false | null | undefined | readonly Child[];

const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit", "onkeydown"] as const;

type Handlers = Partial<Pick<HTMLElement, (typeof HANDLERS)[number]>>;
export type Attributes =
  Handlers | Record<string, string | number | boolean | undefined | Handlers[keyof Handlers]>;

/**
 * `h("a.row.chosen", { href }, …)`. A handler may end up on an older element, so it must use its
 * event's target.
 */
export function h(
  selector: string,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElement {
  const [tag = "", ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length > 0) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(element, { [name]: value });
    else if (value !== undefined && value !== false)
      element.setAttribute(name, value === true ? "" : String(value));
  }
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  };
  add(children);
  return element;
}

function keyOf(node: Node): string | undefined {
  return node instanceof HTMLElement ? node.dataset.key : undefined;
}

/**
 * Makes `shown` equal to `wanted` with the fewest replacements, so that a live update leaves the
 * focus, a selection, a scroll position and half-typed words alone. Children with a `data-key` are
 * matched by it, the rest by position. A field marked `data-bound` takes the wanted value too.
 */
export function patch(shown: HTMLElement, wanted: HTMLElement): void {
  for (const name of shown.getAttributeNames())
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of wanted.attributes)
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  for (const name of HANDLERS) Object.assign(shown, { [name]: wanted[name] });
  if (wanted.hasAttribute("data-bound")) {
    const [field, { value }] = [shown as HTMLInputElement, wanted as HTMLInputElement];
    if (field.value !== value) field.value = value;
  }

  const spare = Map.groupBy(
    [...shown.childNodes],
    (node) => `${node.nodeName} ${keyOf(node) ?? ""}`,
  );
  const children = [...wanted.childNodes].map((node) => {
    const kept = spare.get(`${node.nodeName} ${keyOf(node) ?? ""}`)?.shift();
    if (kept instanceof HTMLElement) patch(kept, node as HTMLElement);
    else if (kept && kept.nodeValue !== node.nodeValue) kept.nodeValue = node.nodeValue;
    return kept ?? node;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  let place = shown.firstChild;
  for (const child of children) {
    if (child === place) place = place.nextSibling;
    else shown.insertBefore(child, place);
  }
}
