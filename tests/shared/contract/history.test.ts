import { expect } from "bun:test";
import { expectAgreement, filesHolding, notesOf } from "../team.ts";
import { inEachHome } from "./homes.ts";

const SECRET = "The door code is swordfish-4471";

inEachHome("the shared log", (promise) => {
  promise(
    "a home restored to an earlier point refuses writes until share puts back what it lost, redactions too",
    async (home) => {
      const machines = await home.team(2);
      const [laptop, runner] = machines;
      await laptop.ok(["add", "notes", SECRET]);
      const restore = home.backUp();
      await laptop.ok(["redact", "R-1"]);
      await laptop.ok(["add", "notes", "After the backup"]);
      restore();
      const refused = await laptop.run(["add", "notes", "Refused at first"]);
      expect([refused.code, refused.error.code]).toEqual([1, home.code("behind")]);
      const cause = { database: "restored to an earlier point", remote: "it was rewound" };
      expect((await laptop.ok(["status"])).may_be_behind).toContain(cause[home.noun]);
      expect((await laptop.run(home.join())).error.code).toBe(home.code("behind"));
      expect((await laptop.ok(home.share)).published).toBe(5);
      expect(home.holds("swordfish")).toBe(false);
      await laptop.ok(["resend", refused.error.unsent]);
      expect(await notesOf(runner)).toEqual(["[redacted]", "After the backup", "Refused at first"]);
      await expectAgreement(machines);
    },
  );

  promise(
    "if the restored home has moved on, neither side's events are discarded",
    async (home) => {
      const machines = await home.team(2);
      const [laptop, runner] = machines;
      const restore = home.backUp();
      await laptop.ok(["add", "notes", "Only on the laptop"]);
      restore();
      for (const text of ["As long", "Longer"]) {
        await runner.ok(["add", "notes", text]);
        for (const command of [["add", "notes", "No"], home.share, home.join()]) {
          expect((await laptop.run(command)).error.code).toBe(home.code("diverged"));
        }
      }
      expect(await notesOf(laptop)).toEqual(["Only on the laptop"]);
      expect(await notesOf(runner)).toEqual(["As long", "Longer"]);
    },
  );

  promise("a redaction reaches the home and every replica, however far behind", async (home) => {
    const machines = await home.team(4);
    const [laptop, current, editor] = machines;
    await laptop.ok(["add", "notes", SECRET]);
    for (const one of [current, editor]) expect(await notesOf(one)).toEqual([SECRET]);
    current.write(".handoff/demo/handoffs/H-1.md", `Quoting: ${SECRET}`);
    expect(home.holds("swordfish")).toBe(true);
    const handoff = ["--next", "Go on", "--check", "test -d .", "--out", "docs"];
    await laptop.ok(["add", "blockers", "Locked out by marlin77"]);
    await current.ok(["handoff", "create", ...handoff]);
    expect(current.read("docs/HANDOFF.md")).toContain("marlin77");
    await laptop.ok(["redact", "B-1"]);
    await editor.ok(["status"]);
    const edited = JSON.parse(editor.read(".handoff/demo/canonical.json"));
    edited.notes.push({ text: "Added by hand" });
    editor.write(".handoff/demo/canonical.json", JSON.stringify(edited));
    // The redaction comes a page of events after the text.
    await laptop.submit(
      Array.from({ length: 700 }, (_, index) => ({
        section: "completed",
        content: `Step ${index}`,
      })),
    );
    await laptop.ok(["redact", "R-1"]);
    await editor.ok(["reconcile"]);
    const newcomer = home.machine();
    await newcomer.ok(home.join());
    await expectAgreement([...machines, newcomer]);
    expect(await notesOf(current)).toEqual(["[redacted]", "Added by hand"]);
    expect(filesHolding(current.folder, "marlin77")).toEqual([]);
    expect(home.holds("swordfish")).toBe(false);
    for (const one of [...machines, newcomer])
      expect(filesHolding(one.folder, "swordfish")).toEqual([]);
  });
});
