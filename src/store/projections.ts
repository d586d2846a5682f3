/**
 * The files beside the log, which follow it: the document, the settings, the briefs and the spare
 * copy.
 */

import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { runtime } from "#runtime";
import { DOCUMENT_RENDERINGS } from "../document/projections.ts";
import { findEscalation, openEscalationIds } from "../gate/fold/escalations.ts";
import { briefOf } from "../gate/rulings/escalation-brief.ts";
import { updateHoldsFile } from "../handoff/holds-file.ts";
import { CONFIG_RENDERING } from "../settings/config-file.ts";
import type { Environment } from "../system/environment.ts";
import { replaceFile } from "../system/files.ts";
import { isSealed, seal, UNSEALED } from "./checksum.ts";
import { isKept } from "./direct-edits.ts";
import { identityOf } from "./identity.ts";
import { FILES } from "./layout.ts";
import { headOf } from "./log.ts";
import { updateSpare } from "./spare.ts";
import type { Sql } from "./sql.ts";

const RENDERINGS = [...DOCUMENT_RENDERINGS, CONFIG_RENDERING];

export interface ForeignFile {
  file: string;
  bytes: Buffer;
  sha256: string;
}

/**
 * What a projection held when it was last looked at: how a rendering of ours began, or somebody
 * else's bytes.
 */
interface Sighting {
  signature: string;
  opening?: string;
  foreign?: ForeignFile;
}

const OPENING_BYTES = 8192;

export class Projections {
  /** A file whose `stat` has not changed is not read again. */
  private readonly sightings = new Map<string, Sighting>();
  /**
   * Foreign files that the log has dealt with in full, by hash, so that they may be overwritten.
   */
  readonly absorbed = new Set<string>();
  /**
   * The events up to here have had their effect on the briefs. Set by the first write of this
   * process.
   */
  briefedTo: number | undefined;

  constructor(
    private readonly root: string,
    private readonly env: Environment,
  ) {}

  /** The projections that somebody edited directly. */
  foreign(): ForeignFile[] {
    return RENDERINGS.flatMap(({ file }) => this.look(file)?.foreign ?? []);
  }

  /** The projections that are missing, edited or out of date. */
  behind(sql: Sql): string[] {
    return RENDERINGS.filter(
      ({ file, opening }) => !this.look(file)?.opening?.startsWith(opening(sql)),
    ).map(({ file }) => file);
  }

  /**
   * Brings everything up to date, holding the lock. Returns false, and overwrites nothing, if that
   * would lose an edit.
   */
  update(sql: Sql, everything: boolean): boolean {
    updateSpare(sql, this.root, this.env);
    if (this.foreign().some(({ sha256 }) => !this.absorbed.has(sha256) && !isKept(sql, sha256)))
      return false;
    this.absorbed.clear();
    const redacted = this.eventsSince(sql, "text_redacted").length > 0;
    const behind = this.behind(sql);
    for (const { file, opening, rest } of RENDERINGS) {
      if (!everything && !redacted && !behind.includes(file)) continue;
      replaceFile(join(this.root, file), seal(opening(sql) + rest(sql)), { locked: true });
      this.sightings.delete(file);
    }
    this.updateBriefs(sql, everything || redacted);
    this.updateArchiveMark(sql);
    updateHoldsFile(sql, this.root);
    this.briefedTo = headOf(sql).seq;
    return true;
  }

  private look(file: string): Sighting | undefined {
    const path = join(this.root, file);
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    const signature = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    const known = this.sightings.get(file);
    if (known?.signature === signature) return known;
    const bytes = readFileSync(path);
    const sighting: Sighting = isSealed(bytes)
      ? {
          signature,
          opening: bytes.toString("utf8", 0, OPENING_BYTES).replace(/sha256:\w{64}/, UNSEALED),
        }
      : { signature, foreign: { file, bytes, sha256: runtime.sha256(bytes) } };
    this.sightings.set(file, sighting);
    return sighting;
  }

  /** The ids in the events of a type that this process has not projected yet. */
  private eventsSince(sql: Sql, type: string): string[] {
    if (this.briefedTo === undefined) return [];
    return sql.column(
      "SELECT payload ->> 'id' FROM events WHERE seq > ? AND type = ?",
      this.briefedTo,
      type,
    );
  }

  private updateBriefs(sql: Sql, everything: boolean): void {
    const folder = join(this.root, FILES.escalations);
    mkdirSync(folder, { recursive: true });
    const unclaimed = new Set(
      readdirSync(folder).filter((name) => /^\.?esc-\d+\.json(\.draft)?$/.test(name)),
    );
    const refreshed = this.eventsSince(sql, "escalation_refreshed");
    for (const id of openEscalationIds(sql)) {
      const name = `esc-${id.slice(2)}.json`;
      if (unclaimed.delete(name) && !everything && !refreshed.includes(id)) continue;
      const record = findEscalation(sql, id);
      if (record)
        replaceFile(join(folder, name), `${JSON.stringify(briefOf(sql, record), null, 2)}\n`, {
          locked: true,
        });
    }
    for (const name of unclaimed) rmSync(join(folder, name), { force: true });
  }

  /** Lets a search for stores pass over an archived one without opening it. */
  private updateArchiveMark(sql: Sql): void {
    const mark = join(this.root, FILES.archived);
    const archived = identityOf(sql).archived === 1;
    if (archived === existsSync(mark)) return;
    if (archived) writeFileSync(mark, "");
    else rmSync(mark);
  }
}
