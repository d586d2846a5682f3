/**
 * How the binary is compiled. The benchmark's empty program and the releases go through here too.
 */
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const REPOSITORY: string = join(import.meta.dirname, "..");

const FLAGS: string[] = [
  // Lazily loaded chunks keep a command's start close to that of an empty program.
  "--format=esm",
  "--splitting",
  "--minify",
  // Otherwise a cloned repository could redirect the key through .env, or run code through
  // bunfig.toml.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
];

/**
 * Works for every platform, from every platform. The JIT waits 50 times as long as usual, since a
 * hook or a short command ends before its work pays off. The others call `expectLongRun`.
 */
export const BYTECODE: readonly string[] = ["--bytecode", "--compile-jit-policy=50"];

/**
 * Faster and half the size. It cannot cross-compile, and it type-checks, so it needs the
 * development dependencies.
 */
export const MACHINE_CODE: readonly string[] = ["--aot", "--trim"];

/**
 * Bun calls machine code experimental, so it is used only on the platform where the whole suite
 * runs against it.
 */
export const MACHINE_CODE_HERE: boolean = process.platform === "linux" && process.arch === "x64";

/**
 * Bun's report is shown only on failure: its warnings are about optional imports of dependencies.
 */
export function bunBuild(args: string[]): void {
  const { status, stderr } = spawnSync(process.execPath, ["build", ...args], {
    cwd: REPOSITORY,
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`bun build failed:\n${stderr}`);
}

export function compile(outfile: string, how: readonly string[], entry = "src/main.ts"): void {
  bunBuild(["--compile", ...FLAGS, ...how, entry, "--outfile", outfile]);
}
