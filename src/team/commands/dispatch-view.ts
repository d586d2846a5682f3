/** Dispatches as a person reads them. */

import { lines, type Style } from "../../text/style.ts";
import type { Dispatch, DispatchDetail } from "../dispatch.ts";
import type { Write } from "../fold/dispatches.ts";
import { quoted } from "./task-view.ts";

export function dispatchLine(
  { id, state, status, dispatcher, to, title }: Dispatch,
  style: Style,
): string {
  const paint = {
    open: style.bold,
    returned: style.warn,
    closed: status === "done" ? style.good : style.bad,
  }[state];
  const standing = state === "closed" || status === "blocked" ? status : state;
  return `${style.bold(id)}  ${paint(standing.padEnd(8))}  ${style.line(`${dispatcher} → ${to}`)}  ${style.line(title, 80)}`;
}

function writeLine(write: Write): string {
  return `${write.kind} ${"entry" in write ? write.entry : `${write.path} (${write.reason ?? `sha256 ${write.sha256?.slice(0, 12)}`})`}`;
}

/** Each side's words stand under its own name. */
export function outcomeText(dispatch: DispatchDetail, style: Style): string {
  const { receipt } = dispatch;
  return lines(
    dispatchLine(dispatch, style),
    receipt && `  Receipt ${receipt.id}: ${receipt.outcome}, at ${receipt.at}`,
    receipt?.writes.map((write) => `    ${style.line(writeLine(write), 400)}`),
    quoted(`Result, in the words of ${receipt?.author_ref}`, dispatch.result, style),
    quoted(`Remarks of the dispatcher, ${dispatch.dispatcher}`, dispatch.remarks, style),
  );
}
