/** Looks a ref up in git's reftable storage, which `git init --ref-format=reftable` chooses. */
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { readIfFile } from "./files.ts";

const REF_BLOCK = "r".charCodeAt(0);
const VALUE = { deleted: 0, object: 1, peeledTag: 2, symbolic: 3 } as const;

/** The ref as a loose file would have it: an object's id, or `ref: ` and another ref's name. */
export function refInTables(gitFolder: string, name: string): string | undefined {
  for (const [found, value] of recordsUnder(gitFolder, name))
    if (found === name) return value || undefined;
  return undefined;
}

/** The names of the refs that begin with `prefix`. */
export function refsInTables(gitFolder: string, prefix: string): string[] {
  const latest = new Map([...recordsUnder(gitFolder, prefix)].reverse());
  return [...latest].flatMap(([name, value]) => (value ? name : []));
}

/** The newest table's first. An empty value deletes the ref, whatever older tables say. */
function* recordsUnder(gitFolder: string, prefix: string): Generator<[string, string]> {
  const folder = join(gitFolder, "reftable");
  const tables = readIfFile(join(folder, "tables.list"))?.split("\n").filter(Boolean) ?? [];
  for (const table of tables.reverse())
    yield* recordsIn(readFileSync(join(folder, basename(table))), Buffer.from(prefix));
}

function* recordsIn(table: Buffer, prefix: Buffer): Generator<[string, string]> {
  const headerBytes = table[4] === 1 ? 24 : 28;
  const idBytes = headerBytes === 28 && table.toString("latin1", 24, 28) === "s256" ? 32 : 20;
  let at = headerBytes;
  const take = (length: number): Buffer => {
    at += length;
    return table.subarray(at - length, at);
  };
  const varint = (): number => {
    for (let value = -1; ; ) {
      const byte = table.readUInt8(at++);
      value = (value + 1) * 128 + (byte & 127);
      if (byte < 128) return value;
    }
  };
  // The first block's length includes the file's header.
  for (let start = 0; table[at] === REF_BLOCK; start = at) {
    const end = start + table.readUIntBE(at + 1, 3);
    const recordsEnd = end - 2 - 3 * table.readUInt16BE(end - 2);
    let name = Buffer.alloc(0);
    for (at += 4; at < recordsEnd; ) {
      const [sharedBytes, lengthAndType] = [varint(), varint()];
      name = Buffer.concat([name.subarray(0, sharedBytes), take(lengthAndType >>> 3)]);
      varint(); // When it was updated.
      const type = lengthAndType & 7;
      let value = "";
      if (type === VALUE.symbolic) value = `ref: ${take(varint())}`;
      else if (type !== VALUE.deleted) value = take(idBytes).toString("hex");
      if (type === VALUE.peeledTag) take(idBytes);
      const order = name.subarray(0, prefix.length).compare(prefix);
      if (order > 0) return;
      if (order === 0) yield [name.toString(), value];
    }
    at = Math.max(at, end);
    while (table[at] === 0) at++;
  }
}
