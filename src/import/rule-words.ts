/** How a file, a title or a sentence shows that it states a standing rule. */
import { anyWord, plainTitle } from "./titles.ts";

const RULE_FILE = new RegExp(
  "(?:^|/)(?:(?:agents?|claude|gemini)(?:\\.\\w+)?\\.md|[^/]*-(?:agents|claude)\\.md|" +
    "\\.(?:cursor|cline|windsurf|roo)rules(?:$|[/.].*)|(?:copilot-|[^/]*\\.)instructions\\.md|" +
    "[^/]*\\.mdc|\\.(?:cursor|claude|windsurf|roo)/rules/.*)$",
  "i",
);

export function isRuleFile(path: string): boolean {
  return RULE_FILE.test(path.replaceAll("\\", "/"));
}

const FORBIDDING = anyWord([
  "^(?:you |we |agents? )?(?:never|do not|don'?ts?|avoid|(?:must|should) (?:not|never))" +
    "(?: (?:ever|do|use|touch|edit|modify|change|delete|run|commit)(?: .*)?|" +
    " the following| th\\S+)?$",
  "(?:what|things|files) (?:not to|to never|never to) (?:do|touch|change|edit)|to avoid$",
  "^(?:strictly )?(?:forbidden|prohibited|banned|not allowed|off limits|hands off)|^anti ?patterns",
  "^禁止|^严禁|^不要(?:做|动|修改|碰)|^请勿|やってはいけない|触らない|금지(?: ?사항)?$|하지 말",
  "^(?:no (?:tocar|hacer|modificar)|nunca|prohibido|não (?:mexer|fazer|alterar|tocar)|proibido)$",
  "^(?:ne pas (?:toucher|faire|modifier)|à éviter|interdit|jamais|non (?:toccare|fare)|vietato)$",
  "^(?:nicht (?:anfassen|ändern)|niemals|verboten|не трогать|нельзя|запрещено|никогда)$",
]);

/** Whether a title or lead-in turns the items below it around, as "Never:" does. */
export function forbids(title: string): boolean {
  return plainTitle(title).search(FORBIDDING) >= 0;
}

const RULING = anyWord([
  "rules|constraints|gotchas?|warnings|^warning$|pitfalls|guardrails|invariants|boundaries",
  "conventions|guidelines|non negotiables?|(?:critical|important|doctrine) reminders?",
  "(?:code|coding) (?:style|standards)|patterns and preferences",
  "^always(?: do)?$|^must(?: do)?$|^ask first$",
  "约束|約束|规则|规范|注意事项|红线|制約|ルール|規約|注意事項|注意点|규칙|제약|주의 ?사항",
  "reglas|restricciones|advertencias|regras|restrições|règles|contraintes|pièges|regeln",
  "einschränkungen|fallstricke|regole|vincoli|avvertenze|правила|ограничения|предупреждения",
]);

export function announcesRules(title: string): boolean {
  return forbids(title) || plainTitle(title).search(RULING) >= 0;
}

const DENIAL =
  "never|do not|don't|avoid|nunca|jamás|não|jamais|ne pas|niemals|" +
  "никогда|нельзя|не (?:трог|мен)\\S+";
const OPENING = "(?:^|[.!:;—] |\\n)[^\\p{L}\\n]*";
const END = "(?![\\p{L}-])";
const STRICT = new RegExp(
  `${OPENING}(?:please )?(?:${DENIAL}|always|siempre|sempre|toujours|всегда)${END}|` +
    "\\b(?:must(?![ -]have)|(?:should|shall) (?:not|never)|is (?:forbidden|off.limits))\\b|" +
    "\\b(?:do not|don't|never) (?:touch|edit|modify|change|delete|overwrite|commit|push)\\b|" +
    "(?<!需)不要|禁止|严禁|切勿|请勿|必须|不得|ては(?:ならない|いけない)|ないこと|ないで|しない。|必ず|금지|반드시|지 마|" +
    "\\bno (?:tocar|toques|modificar)\\b|\\bnicht (?:anfassen|ändern)|" +
    "\\bnon (?:toccare|modificare)",
  "iu",
);
const VERBS =
  "use|prefer|keep|run|write|add|follow|make|ensure|put|place|name|include|check|update|create|" +
  "implement|handle|test|document|return|throw|import|export|define|ask|read|commit|install|" +
  "validate|treat|store|split|limit|favou?r|apply|wrap|call|pass|set|remove|leave|maintain|" +
  "verify|format|log|be|no|only|stick|respect|preserve|mock|declare|minimi[sz]e|organi[sz]e";
const ADVICE = new RegExp(
  `(?:${OPENING}|^(?:if|when|before|after|for|in)\\b[^\\n]{1,200}, )(?:${VERBS}) |` +
    "\\b(?:should|never|always|required|mandatory|instead of|rather than|" +
    "cannot|we(?: use| prefer| will|'ll))\\b|" +
    "使用|应该|优先|すること|ください|사용|\\b(?:usa|usar|utilise[rz]|verwende)\\b|использу",
  "iu",
);
/** "`npm test` - runs the tests", "Build: `make`", or a path with what it holds. */
const LISTING =
  /^[*_]*`[^`]+`[*_]*(?:$|\s*[-–—:#→(])|^[^`\n]{1,50}(?::| [-–—])[*_]* *`[^`]+`\.?$|^\S+\/ |[├└]─/;

/** Code is quoted, not said. */
function spoken(text: string): string {
  return (text.slice(0, 2000).split(/^ *(?:```|~~~)/m, 1)[0] ?? "")
    .replace(/`[^`\n]*`/g, "code")
    .replace(/\*+/g, "")
    .replace(/[^\S\n]+/g, " ")
    .replaceAll("’", "'");
}

/** It says "never", "must" or the like, which makes a rule wherever it stands. */
export function isStrict(text: string): boolean {
  return STRICT.test(spoken(text));
}

/** It tells its reader how to work, which makes a rule in a file of instructions. */
export function isAdvice(text: string): boolean {
  return ADVICE.test(spoken(text));
}

const DESCRIBING = anyWord([
  "overview|about|structure|layout|director(?:y|ies)|folders|files|architecture|stack|features",
  "commands|scripts|components|modules|references?|resources|links|examples?|contents|technologies",
  "概述|概要|结构|構成|架构|命令|コマンド|技术栈|구조|개요",
]);
const DESCRIPTION = new RegExp(
  "^(?:(?:the|this|these|it|there|a|an|our|see)\\b|code\\b|\\[|https?:)|" +
    "^(?:\\S+ ){1,4}(?:is|are|has|contains?|holds?|lives?|provides?|handles) ",
  "i",
);

/** Verbs are too many to list, so among instructions a bullet counts unless it only describes. */
export function describes(text: string, titles: readonly string[]): boolean {
  const words = spoken(text);
  const isName = words.replace(/^[^:]{1,40}: |\(.*\)/g, "").split(/\s+|\p{sc=Han}/u).length < 4;
  return (
    isName ||
    DESCRIPTION.test(words) ||
    titles.some((title) => plainTitle(title).search(DESCRIBING) >= 0)
  );
}

export function isListing(text: string): boolean {
  return LISTING.test(text.slice(0, 500));
}

export function isDenial(text: string): boolean {
  return new RegExp(`^\\P{L}*(?:(?:${DENIAL}|no)${END}|不要|禁止|严禁)`, "iu").test(spoken(text));
}
