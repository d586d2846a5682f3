/** One titled list in the session brief. */
export interface BriefPart {
  title: string;
  /** The most important first. Each is one line, with users' words already made safe. The brief keeps what fits. */
  lines: string[];
  /** How many there are in all, and the command that lists them. */
  total: number;
  more: string;
}
