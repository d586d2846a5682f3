/** What an item says about itself: that it is empty, finished or still open. */
import type { Item } from "./blocks.ts";

const NOTHING =
  /^(?:none|nothing|n\/?a|nil|no|tbd|no (?:\S+ )?(?:blockers?|issues?|questions?)|无|無|暂无|没有|なし|特になし|ありません|없음|(?:пока )?нет|ninguno|ninguna|nada|keine|aucune?|nenhuma?)(?: (?:currently|known|yet|identified|so far|for now|right now|outstanding|pending|open|at (?:this time|present|the moment)|this session))*(?:$|\s*[.。,，;!(（—–]|\s-\s)/i;

/** "None", also when a sentence follows it, or a comment that a template left. */
export function saysNothing(text: string): boolean {
  const words = text.slice(0, 120).replace(/[*_]|^[^\p{L}\p{N}`]+|[)）\]]+[*_]*$/gu, "");
  if (/^<!--(?:(?!-->).)*-->$/s.test(text)) return true;
  return NOTHING.test(words.trim()) || /^[-—–]$/.test(text);
}

const DONE =
  "(?:done|completed?|finished|resolved|fixed|已完成|已解决|完了|완료|сделано|hecho|completado)";
const FINISHED = new RegExp(
  [
    "^[*_\\d.) ]*(?:[✅✔✓☑]|\\[x\\])",
    "^~~.*~~(?:\\s*$|\\s*[-—–(✅])",
    "[✅✔✓☑]\\ufe0f?[*_ ]*$",
    `[✅✔✓☑]\\ufe0f?[*_ ]*${DONE}[*_!！ ]*(?:$|[;(（])`,
    `[(\\[（]${DONE}[)\\]）]`,
    `^[*_]*${DONE}[*_]*[:：]`,
    `(?:\\s[—–-]\\s|(?:status|状态|状態)[*_]*[:：][*_ ]*)[*_]*${DONE}[*_.]*(?:$|;)`,
  ].join("|"),
  "i",
);

export function isFinished({ text, checked }: Item): boolean {
  return checked ?? FINISHED.test((text.split("\n", 1)[0] ?? "").slice(0, 1000));
}

const OPEN =
  /^[*_]*[⬜☐🔲⏳🚧]|\bstatus: [*_]*(?:[⬜☐🔲⏳🚧❌]|(?:pending|to ?do|not started|in progress)\b)/iu;

export function isOpen({ text, checked }: Item): boolean {
  return checked === undefined ? OPEN.test(text.split("\n", 1)[0] ?? "") : !checked;
}
