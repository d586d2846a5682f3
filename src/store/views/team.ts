import type { View } from "./view.ts";

export type TeamEvent = never;

export const teamViews: View[] = [];
