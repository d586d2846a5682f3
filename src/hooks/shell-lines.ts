/**
 * Cuts a shell script into lines of code, which `shell-quote` can read. It knows neither line ends
 * nor here-documents.
 */

export interface Line {
  code: string;
  /** The here-documents that it opens. They are data, whatever they look like. */
  documents: string[];
}

const PIECE: string = [
  /\\[\s\S]/, // an escape
  /'[^']*'|"(?:[^"\\]|\\[\s\S])*"/, // a quoted text
  /(?<![^\s;&|(])#.*/, // a comment
  /<<</, // a here-string
  /<<-?[ \t]*(?:'([^'\n]+)'|"([^"\n]+)"|\\?([A-Za-z_][\w.-]*))/, // the start of a here-document
  /\n|#/, // a line end, or a # within a word
]
  .map(({ source }) => source)
  .join("|");

export function shellLines(script: string): Line[] {
  const lines: Line[] = [];
  const pieces = new RegExp(PIECE, "g");
  let code = "";
  let ends: string[] = [];
  let at = 0;
  for (let match = pieces.exec(script); match; match = pieces.exec(script)) {
    const [piece, ...names] = match;
    const end = names.find(Boolean);
    code += script.slice(at, match.index);
    at = pieces.lastIndex;
    if (end) ends.push(end);
    else if (piece === "\n") {
      const documents = ends.map((word) => {
        const start = at;
        at = afterLine(script, start, word);
        return script.slice(start, at);
      });
      lines.push({ code, documents });
      [code, ends, pieces.lastIndex] = ["", [], at];
    } else if (piece.startsWith("#")) {
      // In the middle of a word it is no comment, though `shell-quote` would take it for one.
      if (/[^\s;&|(]$/.test(code.slice(-1))) code += "'#'";
    } else if (piece !== "\\\n") code += piece;
  }
  return [...lines, { code: code + script.slice(at), documents: [] }];
}

/** The position after the first line that is this word, or the script's end. */
function afterLine(script: string, start: number, word: string): number {
  for (let at = start; at < script.length; ) {
    const next = script.indexOf("\n", at) + 1 || script.length;
    if (script.slice(at, next).trim() === word) return next;
    at = next;
  }
  return script.length;
}
