import * as z from "zod/mini";
import { defineOperation } from "../operations/operation.ts";
import { takeNews } from "./hear.ts";
import { type News, newsText } from "./item.ts";

export const news = defineOperation({
  name: "news",
  summary: "Print what others did that bears on your work, once",
  details:
    "It starts from your brief, or else from your last write. At most 1,500 bytes come at a " +
    "time, the most urgent first: run it again for the rest.",
  examples: ["news", "news --as codex:session-1"],
  input: z.object({}),
  access: "read",
  run: (_, context): News => takeNews(context.store(), context.author, { asked: true }),
  text: (result) => newsText(result) || "No news.",
});

export const operations = [news];
