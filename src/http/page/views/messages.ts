import { empty } from "../parts.ts";
import type { PageView } from "../view.ts";

export const messagesView: PageView = async () => () =>
  empty("In a terminal", "This page does not show them yet.", "handoff-steward inbox");
