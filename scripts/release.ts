/**
 * `npm run release -- --base-url URL [--platform NAME]… [--assemble] [--out FOLDER]` writes a
 * compressed binary for each platform, SHA256SUMS and install.sh. `--assemble` compiles nothing,
 * for binaries that were built on other machines.
 */
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BYTECODE, compile, MACHINE_CODE, MACHINE_CODE_HERE, REPOSITORY } from "./compile.ts";

/** Bun's x64 builds are all baseline: they ask for no more than SSE 4.2. */
const PLATFORMS = [
  "linux-x64",
  "linux-arm64",
  "linux-x64-musl",
  "linux-arm64-musl",
  "darwin-arm64",
  "darwin-x64",
];

function stop(message: string): never {
  console.error(message);
  process.exit(2);
}

/** The pinned Bun for a platform, from Bun's own npm package. */
function runtimeFor(platform: string, scratch: string): string {
  const name = `bun-${platform.replace("arm64", "aarch64")}`;
  const cached = join(REPOSITORY, "dist", "runtimes", `${name}-${Bun.version}`);
  if (existsSync(cached)) return cached;
  const packed = execFileSync("npm", ["pack", "--silent", `@oven/${name}@${Bun.version}`], {
    cwd: scratch,
    encoding: "utf8",
  });
  mkdirSync(`${cached}.unpacked`, { recursive: true });
  execFileSync("tar", ["-xzf", join(scratch, packed.trim()), "-C", `${cached}.unpacked`]);
  renameSync(`${cached}.unpacked/package/bin/bun`, cached);
  rmSync(`${cached}.unpacked`, { recursive: true });
  return cached;
}

function flagsFor(platform: string, scratch: string): readonly string[] {
  if (platform === "linux-x64" && MACHINE_CODE_HERE) return MACHINE_CODE;
  return [
    ...BYTECODE,
    `--target=bun-${platform}`,
    `--compile-executable-path=${runtimeFor(platform, scratch)}`,
  ];
}

function compressedBinary(platform: string): Uint8Array {
  const scratch = mkdtempSync(join(tmpdir(), "handoff-release-"));
  const binary = join(scratch, "handoff-steward");
  try {
    compile(binary, flagsFor(platform, scratch));
    if (process.platform === "darwin" && platform.startsWith("darwin")) {
      execFileSync("codesign", ["--force", "--sign", "-", binary]);
    }
    return Bun.gzipSync(readFileSync(binary), { library: "libdeflate" });
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

const { values } = parseArgs({
  options: {
    "base-url": { type: "string", default: "" },
    platform: { type: "string", multiple: true, default: PLATFORMS },
    assemble: { type: "boolean" },
    out: { type: "string", default: join(REPOSITORY, "dist", "release") },
  },
});
const baseUrl = values["base-url"].replace(/\/+$/, "");
// The address goes between single quotes in a shell script.
if (!/^https?:\/\/[^\s'?#]+$/.test(baseUrl))
  stop("Give the http or https folder that will serve the files: --base-url URL");
if (values.platform.some((name) => !PLATFORMS.includes(name)))
  stop(`A platform is one of: ${PLATFORMS.join(", ")}`);

const out = resolve(values.out);
const archives = (): string[] =>
  readdirSync(out).filter((name) => /^handoff-steward-.*\.gz$/.test(name));
mkdirSync(out, { recursive: true });
if (!values.assemble) {
  for (const stale of archives()) rmSync(join(out, stale));
  for (const platform of values.platform) {
    console.log(`Compiling for ${platform}`);
    writeFileSync(join(out, `handoff-steward-${platform}.gz`), compressedBinary(platform));
  }
}
const sums = archives().map(
  (name) => `${Bun.CryptoHasher.hash("sha256", readFileSync(join(out, name)), "hex")}  ${name}\n`,
);
writeFileSync(
  join(out, "SHA256SUMS"),
  sums.sort((one, other) => one.slice(64).localeCompare(other.slice(64))).join(""),
);
const installer = readFileSync(join(import.meta.dirname, "install.sh"), "utf8").replace(
  "@BASE_URL@",
  () => baseUrl,
);
writeFileSync(join(out, "install.sh"), installer, { mode: 0o755 });
console.log(`Serve ${out} at ${baseUrl}. Users then run: curl -fsSL ${baseUrl}/install.sh | sh`);
