import { expect, test } from "bun:test";
import { RELEASED } from "../support/released.ts";
import { Sandbox } from "../support/sandbox.ts";

const FILE = `# Handoff
## Do not touch
- Never edit the lockfile by hand
- Keep the \`v1\` routes
## Known issues
### Upload hangs
It stops at 99%.

It began on Monday.
## Next steps
### API
1. Back up the table
2. Add tests
## Cities (blocked on data)
| City | Reason |
|---|---|
| Moab | Too few sights |
| Lenox | No map |
## Prochaines étapes
- Relire le contrat
`;
const added = ({ parts }) => parts.filter(({ outcome }) => outcome === "added");

test("after an upgrade, an import adds only what the file has gained", async () => {
  const box = new Sandbox();
  box.write("HANDOFF.md", FILE);
  await box.ok(["init", "--goal", "Ship"], RELEASED);
  await box.ok(["import", "HANDOFF.md"], RELEASED);
  expect(added(await box.ok(["import", "HANDOFF.md"]))).toEqual([]);

  box.write("HANDOFF.md", FILE.replace("2. Add tests", "2. [x] Add tests\n3. Back up"));
  expect(added(await box.ok(["import", "HANDOFF.md"]))).toMatchObject([
    { section: "completed", text: expect.stringContaining("Add tests") },
    { section: "next_actions", text: expect.stringMatching(/Back up$/) },
  ]);
});

test("lines that came in as one note are not added one by one, unless they moved", async () => {
  const box = await Sandbox.withStore();
  const take = async (text: string) => {
    box.write("HANDOFF.md", text);
    return added(await box.ok(["import", "HANDOFF.md"]));
  };
  await take("## Zebra\n- Crop the logo\n- Sign the build\n## Open questions\n- Square posters\n");
  expect(
    await take(
      "## Next steps\n- Crop the logo\n- Sign the build\n## Decisions\n- Square posters\n",
    ),
  ).toMatchObject([{ section: "decisions", text: "Square posters" }]);
});

test("a box that is ticked inside a longer part is news", async () => {
  const box = await Sandbox.withStore();
  const file = "## Next steps\n- Ship\n  - [ ] Sign the build\n";
  await box.ok(["import", "-"], { input: file });
  const again = await box.ok(["import", "-"], { input: file.replace("[ ]", "[x]") });
  expect(added(again)).toMatchObject([{ text: expect.stringContaining("[x] Sign the build") }]);
});
