/** How the binary is compiled. The benchmark's empty program and the releases go through here too. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";

export const REPOSITORY: string = join(import.meta.dirname, "..");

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

export function bunBuild(args: string[]): void {
  execFileSync(process.execPath, ["build", ...args], { cwd: REPOSITORY, stdio: ["ignore", "ignore", "inherit"] });
}

export function compile(outfile: string, more: string[] = [], entry = "src/main.ts"): void {
  bunBuild(["--compile", ...FLAGS, ...more, entry, "--outfile", outfile]);
}
