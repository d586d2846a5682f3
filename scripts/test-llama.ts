/**
 * Installs llama-server and a 135M model, and runs tests/llama against them. Needs `micromamba` and
 * `python3`. LLAMA_FOLDER names where they are kept. Arguments go to `bun test`.
 */
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { REPOSITORY, run } from "./run.ts";

const LLAMA = "llama.cpp=9222=cpu*";
const CONVERTER_NEEDS: string[] = ["gguf", "huggingface_hub", "ml_dtypes", "numpy", "safetensors"];

const folder = resolve(process.env.LLAMA_FOLDER ?? join(REPOSITORY, "dist", "llama"));
const server = join(folder, "llama", "bin", "llama-server");
const model = join(folder, "smollm2.gguf");

mkdirSync(folder, { recursive: true });
if (!existsSync(server)) {
  run("micromamba", ["create", "-y", "-p", join(folder, "llama"), "-c", "conda-forge", LLAMA]);
}
if (!existsSync(model)) {
  const python = join(folder, "py", "bin", "python");
  run("python3", ["-m", "venv", join(folder, "py")]);
  run(python, ["-m", "pip", "install", "--quiet", ...CONVERTER_NEEDS]);
  run(python, ["scripts/smollm-to-gguf.py", model], {
    ...process.env,
    HF_HOME: join(folder, "hub"),
  });
}

const test = ["test", "--timeout", "600000", "./tests/llama/chat.llama.ts"];
const paths = { LLAMA_SERVER: server, LLAMA_MODEL: model };
run(process.execPath, [...test, ...process.argv.slice(2)], { ...process.env, ...paths });
