import type { JudgeKind } from "../kind.ts";

export const local: JudgeKind<"local"> = {
  name: "local",
  title: "the local judge",
  note: "The judge is local: no key, no network. It catches blunt contradictions, not paraphrases.",
  unjudged: "hold",
  variables: { plain: [], secret: [] },
  setup: () => ({ ready: true, detail: "None, and the local judge needs none." }),
  open: async () => (await import("./judge.ts")).createLocalJudge(),
};
