/** Compiles `dist/handoff-steward`. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";

const FLAGS: string[] = [
  // Bytecode and lazily loaded chunks keep a command's start close to that of an empty program.
  "--bytecode",
  "--format=esm",
  "--splitting",
  "--minify",
  // Otherwise a cloned repository could redirect the key through .env, or run code through bunfig.toml.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

const build = spawnSync(
  process.execPath,
  ["build", "--compile", ...FLAGS, "src/main.ts", "--outfile", process.env.OUTFILE ?? "dist/handoff-steward"],
  { cwd: join(import.meta.dirname, ".."), stdio: ["ignore", "ignore", "inherit"] },
);
process.exitCode = build.status ?? 1;
