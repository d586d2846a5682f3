/** The words with which decision records give their status, in the common languages. */

export type AdrState = "accepted" | "proposed" | "rejected" | "retired";

export const REPLACED =
  "super[sc]ee?ded|replaced|obsoleted|ersetzt|abgelöst|remplacée?|reemplazad[oa]|" +
  "sustituid[oa]|substitu[ií]d[oa]|sostituit[oa]|vervangen|замен[её]н[оа]?";

const STATUSES: [AdrState, string][] = [
  [
    "retired",
    `${REPLACED}|deprecated|obsolete|retired|reversed|reverted|revoked|archived|outdated|` +
      "overruled|overridden|rescinded|expired|inactive|historical|no longer|" +
      "veraltet|überholt|obsolète|dépréciée?|obsolet[oa]|deprecad[oa]|depreciad[oa]|" +
      "descontinuad[oa]|superat[oa]|deprecat[oa]|verouderd|устарел[оа]?|" +
      "已?废弃|已?弃用|已?过时|已?被.{0,20}(?:取代|替代)|已取代|已替代|廃止|非推奨|置換|置き換え|폐기|대체",
  ],
  [
    "rejected",
    "rejected|declined|withdrawn|abandoned|cancell?ed|dropped|discarded|denied|refused|" +
      "not (?:accepted|approved|adopted)(?! yet)|won['’]?t (?:do|fix|implement)|" +
      "abgelehnt|verworfen|zurückgezogen|rejetée?|refusée?|abandonnée?|rechazad[oa]|" +
      "descartad[oa]|rejeitad[oa]|recusad[oa]|rifiutat[oa]|respint[oa]|afgewezen|" +
      "отклон[её]н[оа]?|отмен[её]н[оа]?|已?拒绝|已?否决|已?驳回|已?撤回|却下|不採用|否決|棄却|거부|거절|기각|반려",
  ],
  [
    "proposed",
    "propos(?:ed|al)|pending|draft|on hold|deferred|postponed|open|undecided|tbd|wip|rfc|" +
      "(?:under|in|needs|for) (?:review|discussion|consideration)|awaiting|submitted|" +
      "not yet|not \\w+ yet|vorgeschlagen|vorschlag|entwurf|offen|proposée?|brouillon|" +
      "en attente|propuest[oa]|borrador|pendiente|propost[oa]|rascunho|pendente|bozza|" +
      "voorgesteld|предложен[оа]?|черновик|на рассмотрении|" +
      "已?提议|提案|草案|草稿|待定|待审|讨论中|保留|検討中|下書き|承認待ち|제안|초안|검토|보류",
  ],
  [
    "accepted",
    "accepted|approved|active|adopted|implemented|implementable|decided|final(?:i[sz]ed)?|" +
      "agreed|confirmed|ratified|locked|settled|resolved|done|completed?|shipped|current|" +
      "in (?:force|effect|use)|amended|updated|revised|extended|supplemented|" +
      "akzeptiert|angenommen|beschlossen|entschieden|genehmigt|acceptée?|approuvée?|adoptée?|" +
      "validée?|aceptad[oa]|aprobad[oa]|aceit[oa]|aprovad[oa]|accettat[oa]|approvat[oa]|" +
      "geaccepteerd|aanvaard|принят[оа]?|утвержд[её]н[оа]?|одобрен[оа]?|" +
      "已?接受|已?采纳|已?采用|已?批准|已?通过|已?确认|已实施|已决定|承認|採用|採択|決定済|確定|승인|채택|수락|확정",
  ],
];
const OPENINGS = STATUSES.map(
  ([state, words]) =>
    [state, new RegExp(`^(?:${words})(?![\\p{sc=Latin}\\p{sc=Cyrillic}])`, "iu")] as const,
);
const SUBJECT = /^(?:this|the) (?:adr|decision|record) (?:is|was|has been) (?:now )?/i;

/** The status with which a text opens, after any date or decoration. */
export function stateOf(text: string): AdrState | undefined {
  const words = text
    .slice(0, 200)
    .replace(/~~.*?~~|<\/?(?:span|b|strong|em|mark|font)\b[^>]*>/g, "")
    .replace(/^(?:[^\p{L}]|(?<=\d)[年月日])+/u, "")
    .replace(SUBJECT, "");
  return OPENINGS.find(([, opening]) => opening.test(words))?.[0];
}

export const STATUS = new RegExp(
  "^[^\\p{L}]*(?:(?:decision |adr |current )?status|state|状态|狀態|ステータス|状態|상태|статус|" +
    "estado|estatus|statut|état|stato)[^\\p{L}]*$",
  "iu",
);
