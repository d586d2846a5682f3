/**
 * Writes `lib/`: the library as JavaScript with declarations, because Deno runs no TypeScript from
 * node_modules. OUTDIR names another folder.
 */
import { appendFileSync, globSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { bunBuild, REPOSITORY } from "./compile.ts";

const outdir = resolve(REPOSITORY, process.env.OUTDIR ?? "lib");
rmSync(outdir, { recursive: true, force: true });
bunBuild([
  "src/index.ts",
  "--dts",
  "--target=node",
  "--conditions=deno",
  // --packages=external would also leave out #runtime, which is TypeScript.
  ...Object.keys(manifest.dependencies).map((name) => `--external=${name}`),
  "--splitting",
  `--outdir=${outdir}`,
]);

// A feature adds its events to `LoggedEvent` with `declare module`. Declarations drop the imports
// that only code needs, so a user's compiler would never load most of those files.
const imports = globSync("**/*.d.ts", { cwd: outdir })
  .filter((file) => /^declare module "\./m.test(readFileSync(resolve(outdir, file), "utf8")))
  .sort()
  .map((file) => `import "./${file.replace(/\.d\.ts$/, ".js")}";\n`);
appendFileSync(resolve(outdir, "index.d.ts"), imports.join(""));
