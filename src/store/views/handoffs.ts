import type { View } from "./view.ts";

export type HandoffEvent = never;

export const handoffViews: View[] = [];
