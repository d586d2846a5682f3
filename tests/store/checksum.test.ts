import { afterAll, expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { seal, UNSEALED } from "../../src/store/checksum.ts";
import { StoreFolder } from "../../src/store/folder.ts";
import { OnDisk } from "../../src/store/on-disk.ts";

const folder = new StoreFolder(mkdtempSync(join(tmpdir(), "steward-checksum-")));
afterAll(() => rmSync(folder.root, { recursive: true }));

const OPENING = `<!-- checksum=${UNSEALED} -->\n`;
const ROWS = `- café ${UNSEALED} 😀\n`.repeat(3000);
const WHOLE = `${OPENING}${ROWS}— end\n`;

function sealedFile() {
  folder.write("page", seal(OPENING, [Buffer.from(ROWS), "", "— end\n"]));
  return readFileSync(folder.path("page"));
}

const look = () => new OnDisk(folder, ["page"]).survey()[0];

test("a file written in pieces carries the checksum of the whole", () => {
  const checksum = createHash("sha256").update(WHOLE).digest("hex");
  expect(`${sealedFile()}`).toBe(WHOLE.replace(UNSEALED, `sha256:${checksum}`));
  expect(look()?.opening).toStartWith(`${OPENING}- café`);
  expect(look()?.foreign).toBeUndefined();
});

test("an edit is seen and kept whole, wherever in a large file it falls", () => {
  const sealed = sealedFile();
  const edits = [0, 30, 8191, 8192, 65_535, 65_536, 131_072, sealed.length - 1].map((at) =>
    Buffer.from(sealed).fill("!", at, at + 1),
  );
  const resized = [sealed.subarray(0, 65_536), sealed.subarray(0, 40), Buffer.from(`${sealed}\n`)];
  for (const edited of [...edits, ...resized]) {
    folder.write("page", edited);
    expect(look()?.opening).toBeUndefined();
    expect(look()?.foreign?.bytes.equals(edited)).toBe(true);
  }
});
