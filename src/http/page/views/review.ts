import { empty } from "../parts.ts";
import type { PageView } from "../view.ts";

export const reviewView: PageView = async () => () =>
  empty("In a terminal", "This page does not show them yet.", "handoff-steward review");
