/**
 * Writes `lib/`: the library as JavaScript with declarations, because Deno runs no TypeScript from
 * node_modules. OUTDIR names another folder.
 */
import { rmSync } from "node:fs";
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
