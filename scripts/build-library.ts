/** Writes `lib/`: the library as JavaScript with declarations, because Deno runs no TypeScript from node_modules. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { bunBuild, REPOSITORY } from "./compile.ts";

rmSync(join(REPOSITORY, "lib"), { recursive: true, force: true });
bunBuild([
  "src/index.ts",
  "--dts",
  "--target=node",
  "--conditions=deno",
  "--packages=external",
  "--splitting",
  "--outdir=lib",
]);
