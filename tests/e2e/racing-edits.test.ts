import { expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { Steward } from "../../src/index.ts";
import { StoreFolder } from "../../src/store/folder.ts";
import { signatureOf, swapIn } from "../../src/store/replaced.ts";
import { Sandbox } from "../support/sandbox.ts";
import { range, texts } from "../support/steps.ts";

const SECRET = "zebra quartz 4471";

async function open() {
  const box = await Sandbox.withStore();
  const steward = new Steward({ env: box.environment });
  const note = (text: string) => steward.add({ section: "notes", text });
  const notes = async () => texts((await steward.show({})).notes);
  const named = (part: string) => fs.readdirSync(box.root).filter((name) => name.includes(part));
  return { box, steward, note, notes, named, file: join(box.root, "handoff.md") };
}

const read = (path: string) => fs.readFileSync(path, "utf8");
const withNote = (text: string, note: string) => text.replace("## Notes\n\n", `$&- ${note}\n`);

function holders(box: Sandbox) {
  const found = Bun.spawnSync(["grep", "-rl", SECRET, box.folder]).stdout.toString();
  return found.split("\n").filter(Boolean);
}

test("every line that is appended while three processes write reaches the document", async () => {
  const { box, steward, notes, named, file } = await open();
  fs.appendFileSync(file, "\n## Notes\n\n");
  let writing = true;
  const writers = range(3).map(async (writer) => {
    for (let turn = 0; writing; turn++) await box.ok(["add", "notes", `w${writer}x${turn}`]);
  });
  const lines = range(60).map((line) => `hand${line}`);
  for (const line of lines) {
    fs.appendFileSync(file, `\n## Notes\n- ${line}\n`);
    await Bun.sleep(15);
  }
  writing = false;
  await Promise.all(writers);
  await steward.reconcile({});
  expect((await notes()).filter((text) => text.startsWith("hand")).sort()).toEqual(lines.sort());
  if (process.platform === "linux") expect(named("replaced")).toEqual([]);
});

test("an appender that opened the file before it was replaced loses nothing", async () => {
  const { note, notes, file } = await open();
  const descriptor = fs.openSync(file, "a");
  await note("first");
  fs.writeSync(descriptor, "\n## Notes\n- early\n");
  for (const turn of range(8)) await note(`turn${turn}`);
  fs.writeSync(descriptor, "- late\n");
  fs.closeSync(descriptor);
  await note("last");
  expect((await notes()).filter((text) => /early|late/.test(text))).toEqual(["early", "late"]);
});

test("a save by rename after the check outlives a writer that dies after its swap", async () => {
  const { box, steward, notes, file } = await open();
  const [bytes, checked] = [fs.readFileSync(file), signatureOf(fs.statSync(file))];
  fs.renameSync(box.write("buffer", withNote(read(file), "saved")), file);
  swapIn(new StoreFolder(box.root), "handoff.md", bytes, checked);
  expect(read(file)).not.toContain("saved");
  expect(await steward.reconcile({})).toMatchObject({ external_write: true });
  expect(await notes()).toEqual(["saved"]);
});

test("a buffer that is saved again brings back nothing that was removed", async () => {
  const { box, steward, note, notes, file } = await open();
  await note("old");
  const buffer = withNote(read(file), "typed");
  fs.writeFileSync(file, buffer);
  await box.ok(["remove", "R-1"]);
  await box.ok(["remove", "R-2"]);
  fs.writeFileSync(file, withNote(buffer, "more"));
  await steward.reconcile({});
  expect(await notes()).toEqual(["more"]);
});

test.each([
  ["handoff.md", (text) => withNote(text, "fresh")],
  ["handoff.md", (text) => withNote(text, "fresh").replaceAll("\n", "\r\n")],
  ["handoff.md", (text) => withNote(text, "fresh").replace(/version=\d+/, "version=99")],
  ["canonical.json", (text) => text.replace('"notes": [', '$&"fresh",')],
])("a buffer of %s from before a redaction gives only its new line (%#)", async (name, edit) => {
  const { box, steward, note, notes } = await open();
  await note(`The door code\nis ${SECRET}`);
  const file = join(box.root, name);
  const buffer = read(file);
  await box.ok(["redact", "R-1"]);
  fs.writeFileSync(file, edit(buffer));
  expect((await steward.reconcile({})).warnings.join()).toContain("older than a redaction");
  expect(await notes()).toEqual(["[redacted]", "fresh"]);
  expect(holders(box)).toEqual([]);
});

test("a buffer in which a redacted text has no id is set aside, not logged", async () => {
  const { box, steward, notes, named, file } = await open();
  const buffer = withNote(read(file), SECRET);
  fs.writeFileSync(file, buffer);
  await box.ok(["redact", "R-1"]);
  fs.writeFileSync(file, withNote(buffer, "more"));
  expect((await steward.reconcile({})).warnings.join()).toContain("set-aside");
  expect(await notes()).toEqual(["[redacted]"]);
  expect(holders(box)).toEqual(named("set-aside").map((name) => join(box.root, name)));
});

test.each([1.1, 40])("%d MiB more is set aside whole, with a message", async (size) => {
  const { box, notes, named, file } = await open();
  fs.appendFileSync(file, Buffer.alloc(Math.ceil(size * 2 ** 20), "- line\n"));
  const before = fs.statSync(file).size;
  const { warnings } = await box.ok(["add", "notes", "after"]);
  const [aside] = named("set-aside");
  expect(warnings.join()).toContain(aside);
  expect(fs.statSync(join(box.root, aside)).size).toBe(before);
  expect(await notes()).toEqual(["after"]);
  expect(read(file)).toContain("after");
});
