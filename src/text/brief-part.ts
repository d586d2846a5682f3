/** One titled list that a feature adds to the session brief. */
export interface BriefPart {
  title: string;
  /**
   * The most important first. Each is one line, with users' words already made safe. The brief
   * keeps what fits.
   */
  lines: string[];
  /** How many there are in all, and the command that lists them. */
  total: number;
  more: string;
  /** It belongs in the opening, before the next actions, as the reader's own task does. */
  leads?: true;
  /** Its share of a crowded brief, where that is not the usual one. */
  weight?: number;
}
