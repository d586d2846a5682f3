/** Looking at the projections as they are on disk: ours, or somebody's edit. */
import { runtime } from "#runtime";
import { sealedOpening } from "./checksum.ts";
import type { StoreFolder } from "./folder.ts";
import { FILES } from "./layout.ts";
import { listReplaced, signatureOf } from "./replaced.ts";

/** An edit may make a file twice its size, as reformatting can, and this much more. */
export const EDIT_BYTES = 1 << 20;

/** A rendering that somebody edited directly. */
export interface ForeignFile {
  file: string;
  bytes: Buffer;
  sha256: string;
}

/** A projection, or what was one until it was replaced and has changed since it was checked. */
export interface Found {
  file: string;
  name: string;
  signature: string;
  size: number;
  /** How it begins, if it is a rendering of ours. */
  opening?: string;
  /** Somebody else's bytes. It has none if it is too large to be read. */
  foreign?: ForeignFile;
}

export class OnDisk {
  /** A file whose `stat` has not changed is not read again. */
  private lastSeen = new Map<string, Found>();

  constructor(
    private readonly folder: StoreFolder,
    readonly files: readonly string[],
  ) {}

  /** The replaced files come first, since their edits are the earlier ones. */
  survey(): Found[] {
    const seen = new Map<string, Found>();
    for (const { name, file, signature } of listReplaced(this.folder, this.files))
      this.look(seen, file, name, signature);
    for (const file of this.files) this.look(seen, file, file);
    this.lastSeen = seen;
    return [...seen.values()];
  }

  private look(seen: Map<string, Found>, file: string, name: string, checked?: string): void {
    const stats = this.folder.stat(name);
    if (!stats) return;
    const signature = signatureOf(stats);
    if (signature === checked) return;
    const key = `${name} ${signature} ${stats.ctimeMs}`;
    const found = { file, name, signature, size: stats.size };
    seen.set(key, this.lastSeen.get(key) ?? { ...found, ...this.contentOf(found) });
  }

  private contentOf({ file, name, signature, size }: Found): Pick<Found, "opening" | "foreign"> {
    // An editor empties a file before it fills it.
    if (size === 0) return {};
    // The database holds every line of a rendering, so none is larger.
    const most = EDIT_BYTES + (this.folder.stat(FILES.database)?.size ?? 0);
    if (size > most) return { foreign: { file, bytes: Buffer.alloc(0), sha256: signature } };
    // Nearly always it is ours, and need not be held in memory.
    const ours = sealedOpening(this.folder.chunks(name, most));
    if (ours) return { opening: ours };
    const bytes = this.folder.read(name, most);
    // It has gone or grown meanwhile, and the next look will tell which.
    if (!bytes?.length) return {};
    const opening = sealedOpening([bytes]);
    return opening ? { opening } : { foreign: { file, bytes, sha256: runtime.sha256(bytes) } };
  }
}
