/** The words by which titles name a section, as the alternatives of regular expressions. */
import type { Section } from "../document/sections.ts";

/**
 * `aside` is a note that stays one whatever it holds: the boxes of a checklist of criteria are no
 * tasks.
 */
export type TitleMeaning = Section | "aside";

interface Words {
  meaning: TitleMeaning;
  /** These count wherever they stand in a title. */
  anywhere: string[];
  /** These count only when the title says nothing else. */
  alone: string[];
}

/** The first match wins, so negations and look-alikes come before the words that they contain. */
export const VOCABULARY: Words[] = [
  {
    meaning: "aside",
    anywhere: [
      "definition of done|done (?:when|criteria|means)",
      "(?:acceptance|success|completion|exit) (?:criteria|metrics|conditions)",
      "^if .+|^when .+|^how to (?!verify|test|resume|continue).+|non ?goals?|out of scope",
      "templates?|prompts?$",
      "(?:debugging|review|release) checklist|intentional(?:ly)?|deliberate(?:ly)?",
      "decision (?:drivers|makers|tree)",
      "完了条件|完成标准|验收标准|完成条件|模板|非目标|テンプレート|プロンプト例?|완료 조건|의도적|критерии \\S+|шаблон|criterios de \\S+",
    ],
    alone: ["format|examples?|legend|index|table of contents|contents"],
  },
  {
    meaning: "completed",
    anywhere: [
      "(?:resolved|closed|answered|fixed|completed|finished|cleared) (?:blockers?|questions?|" +
        "to ?dos?|(?:action )?items|follow ?ups)",
    ],
    alone: [],
  },
  {
    meaning: "dead_ends",
    anywhere: [
      "dead ?ends?|(?:did ?n[o']?t|did not) work|what failed",
      "tried (?:and|but|that) (?:failed|rejected|abandoned)|ruled out",
      "(?:failed|rejected|abandoned|discarded) (?:approach(?:es)?|attempts?|ideas?|" +
        "experiments?|alternatives?|options?|paths?|decisions?)",
      "(?:approaches|attempts|things) that failed|do ?n[o']?t (?:retry|repeat|try)",
      "do not (?:retry|repeat|try)|what not to (?:do|try)",
      "失败的?(?:尝试|方案|方法)|无效的?(?:尝试|方案)|走过的弯路|死胡同|已排除|行不通|踩过的坑|うまくいかなかった|失敗した|ボツ案|실패한 \\S+",
      "не сработало|тупики|no funcion[oó]|intentos fallidos|nicht funktioniert|sackgassen",
      "n'a pas (?:marché|fonctionné)|não funcionou|non ha funzionato|tentativi falliti",
      "vicoli ciechi|impasses|tentatives échouées|tentativas (?:falhas|fracassadas)",
      "(?:gescheiterte|verworfene) ansätze|неудачные (?:попытки|подходы)",
    ],
    alone: ["failures|rejected|abandoned|tried|attempted|failed|attempts"],
  },
  {
    meaning: "open_questions",
    anywhere: [
      "(?:open|unresolved|outstanding|unanswered|pending|remaining) (?:questions?|decisions?)",
      "questions for .+|undecided",
      "decisions? (?:needed|pending|required|to make)",
      "needs? (?:human|user|owner|a) (?:review|input|decision)|to (?:be decided|decide)",
      "待确认|待决(?:策|定)?|未决|开放问题|待讨论|未解決の(?:質問|疑問)|未決定?|要確認|確認事項|미결정?|열린 질문|открытые вопросы",
      "preguntas (?:abiertas|pendientes)|decisiones pendientes|offene fragen|questions ouvertes",
      "(?:perguntas|questões) (?:em aberto|abertas)|(?:domande|questioni) aperte",
      "questions en suspens|미해결 질문",
    ],
    alone: ["questions?|unknowns|疑问|質問|질문|вопросы|preguntas|dudas"],
  },
  {
    meaning: "notes",
    anywhere: [
      "what worked|known limitations?|not implemented",
      "lessons?(?: learned)?|(?:files?|documents?|docs) (?!checklist).+",
      "evolution of .+|(?:useful|common) commands|常用命令|よく使うコマンド",
      "(?:key|important|relevant|modified|changed|related) (?:files|documents)",
      "state (?:to restore|machine|management)",
      "うまくいった|注意事项|注意事項",
    ],
    alone: [
      "notes?|context|background|reminders?|insights?|learnings|gotchas|caveats|warnings?",
      "conventions|constraints|risks?|ideas",
      "files?|artifacts?|references?|resources|links|commands|architecture|environment|setup",
      "overview|tips|pitfalls",
      "备注|笔记|背景|概述|约束|风险|メモ|備考|概要|制約|메모|참고|배경|개요|заметки|идеи|контекст",
      "notas|contexto|notizen|hinweise|note|contesto|contexte|remarques|observações|kontext",
    ],
  },
  {
    meaning: "blockers",
    anywhere: [
      "blockers?|(?<!non )blocking (?:issues?|problems?|items?)|(?:not|isn't) working",
      "blocked (?:on|by) .+|what is broken|(?:active|current) (?:\\S+ )?errors?",
      "阻塞|阻碍|卡点|ブロッカー|블로커|차단 요소|блокеры|блокировки|bloqueos|bloqueadores|bloqueios|blocages",
      "(?:current|active|open) (?:challenges|problems|issues|bugs)",
      "known (?:issues?|bugs?|problems?)",
      "已知问题|遗留问题|既知の(?:問題|課題)|알려진 (?:문제|이슈)|известные проблемы|блокирует",
      "problemas (?:conocidos|conhecidos|actuales|atuais)|bloqueantes|impedimentos|bloquants?",
      "problèmes connus|bekannte (?:probleme|fehler)|blockaden|problemi (?:noti|aperti)|bloccanti",
    ],
    alone: [
      "blocked(?: on| by)?|blocking|broken|stuck(?: on)?|waiting (?:on|for)|impediments|当前问题",
      "障害|blockiert|hindernisse|blocchi|ostacoli|obstacles|проблемы|問題点|문제점|막힌 점",
    ],
  },
  {
    meaning: "next_actions",
    anywhere: [
      "next (?:steps?|actions?|tasks?|up|priorit(?:y|ies)|work|moves?|goals?|milestones?)",
      "(?:left|remains) to (?:build|do)|most urgent|^(?:\\S+ )?checklist for next session",
      "what is (?:next|left(?: to (?:build|do))?)|what remains|up next|to ?dos?",
      "(?:remaining|pending|outstanding|unfinished|open|future|queued|planned|" +
        "active) (?:tasks?|work|items?|steps?)",
      "remaining issues",
      "action items?|follow ?ups?|start here|resume here|left off|(?:work )?in progress",
      "not (?:yet )?(?:done|completed?|started|finished)",
      "unfinished|incomplete|next session (?:priorities|focus|goals?|plan)",
      "(?:to achieve|wins for) next session|needs to be done",
      "下一步|后续(?:建议|工作|任务|计划|步骤|优先级)?|後續|待办|待辦|待开发|待完成|待处理|未完成|进行中|第一步|接下来|剩余(?:工作|任务)",
      "次の(?:ステップ|一手|作業|タスク|アクション)|次にやる|次回(?:の作業|やる)|残(?:存課題|課題|タスク|作業)|未完了|未着手|今後の\\S*|の予定",
      "남은 (?:작업|일)|다음 (?:단계|작업)|할 일|미완료|진행 중|запланировано|следующи[ей] шаги?",
      "осталось|что дальше|не сделано",
      "pendientes?|pr[oó]ximos? pas+os?|siguientes? pasos?|nächste schritte|offene aufgaben",
      "prochaines? (?:étapes?|actions?)|reste à faire|étapes suivantes|tâches restantes",
      "prossim[io] pass[io]|da fare|próximas (?:etapas|ações|tarefas)|pendências",
      "a fazer|por hacer",
      "nächster schritt|offene punkte|zu (?:tun|erledigen)|дальнейшие (?:шаги|действия)",
      "待修复|待解决|待实现|要修正|次のマイルストーン|향후 (?:계획|작업)|해야 할",
    ],
    alone: [
      "next|tasks|^task$|not started|still to do|remaining|pending|queued?|backlog|planned|wip",
      "open|priorities|roadmap|resume(?: instructions)?|how to (?:resume|continue)",
      "任务|计划|タスク|課題|задачи|планы?|в работе|tareas|aufgaben|à faire|tarefas|tâches",
      "attività|en cours|in corso|in arbeit",
    ],
  },
  {
    meaning: "evidence_log",
    anywhere: [
      "verifi(?:ed|cation)|verify before \\S+|how to (?:verify|test)",
      "tests? (?:results?|baseline|status|evidence)|evidence(?: log)?|benchmarks?",
      "验证(?:结果|记录)|测试结果|検証結果|テスト結果|動作確認|검증 결과|테스트 결과",
      "результаты (?:тестов|проверки)|verificaci[oó]n",
    ],
    alone: ["findings|verify|validation|measurements|验证|证据|検証|검증|проверка"],
  },
  {
    meaning: "decisions",
    anywhere: [
      "decisions?(?: log| records?)?|決定事項|技術選定|设计决定|决策|決策|技术选型|결정 ?사항",
      "решения|decisi[oó]n(?:es)?|entscheidungen|décisions|decisões|decisioni",
    ],
    alone: ["decided|settled|choices|adrs?|决定|決定|결정|решение|entscheidung"],
  },
  {
    meaning: "completed",
    anywhere: [
      "completed|accomplish(?:ed|ments)|achievements?",
      "what (?:was|is|we|i|has been|got|just) (?:just )?(?:done|did|built|changed|shipped|" +
        "fixed|happened)",
      "work done|changes made|last session summary|已完成|已实现|完成情况|完成的工作|完了した",
      "完了済み?|実施(?:した|内容)|実装済み?|やったこと",
      "완료된|완료한|сделано|выполнено|completad[oa]s?|implementad[oa]s?|realizad[oa]s?|erledigt",
      "concluíd[oa]s?|completat[oaie]|abgeschlossen|réalisée?s?|effectuée?s?|最近の変更|최근 변경",
    ],
    alone: [
      "done|complete|finished|shipped|implemented|achieved|merged|delivered|fixed|changes",
      "what changed|last session|resolved|(?:最近)?完成|完了|成果|완료|hecho|fait|terminé|feito|fatto",
    ],
  },
  {
    meaning: "current_state",
    anywhere: [
      "current (?:\\S+ )?(?:state|status|progress|situation)",
      "where (?:we are|things stand|it stands)|state of (?:play|the \\S+)|right now",
      "当前状态|當前狀態|当前进度|目前状态|现状|快照|現状|現在の(?:状態|状況|フェーズ|マイルストーン)|현재 (?:상태|상황)|현황",
      "текущ(?:ее состояние|ий статус)|estado (?:actual|atual)|aktueller (?:stand|status)",
      "état actuel|stato attuale|(?:status|situação) atual|situación actual|situation actuelle",
      "current (?:work )?focus|当前(?:工作)?(?:重点|焦点)",
    ],
    alone: [
      "(?:git |repo(?:sitory)? |build |infrastructure )?(?:state|status|snapshot)|progress|branch",
      "what (?:is working|(?:currently )?works)|current (?:task|focus|work|phase)|tl ?dr",
      "状态|进度|进展|状態|状況|進捗|ステータス|상태|статус|состояние|estado|stand|état|stato|statut|진행 상황",
    ],
  },
  {
    meaning: "goal",
    anywhere: ["项目目标|プロジェクトの目的|最終目標"],
    alone: [
      "goals?|objectives?|mission|purpose|目标|目標|目的|목표|목적|цел[ьи]",
      "objetivos?|ziele?|objectifs?|obiettiv[oi]",
    ],
  },
];

/** Words that add nothing to a section's name. */
export const FILLERS = [
  "the|a|our|my|this|that|of|for|to|in|on|so far|what|is|was|we|i|it|key|main|major|important",
  "critical|known|current(?:ly)?|active",
  "immediate|recent(?:ly)?|latest|top|priority|order|session|today|work|tasks?|items?|list|summary",
  "made|taken|locked|design|technical",
  "architectur(?:e|al)|project|overall|essential|suggested|recommended|exact|next|still|things",
  "approaches|phases?|already",
  "本次|本轮|当前|主要|关键|重要な?|核心|建议|的|工作|任务|事项|内容|こと|作業|タスク|今回|작업|주요|사항",
  "сегодня|что|на|завтра|следующую сессию|ключевые|принятые|lo|que|qué|tareas|trabajo|clave|was",
  "hat|ce|qui|a été|o|foi|se ha|cosa|è stato|prese|prises|tomadas",
  "getroffene|points|travail|lavoro",
];
