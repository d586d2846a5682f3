/**
 * Installs each Python example's requirements into a venv of its own, and runs tests/python in a
 * network namespace that has only loopback. Linux only; needs `python3` 3.10 or newer. PYTHON_VENVS
 * names the venvs' folder. Arguments go to `bun test`.
 */
import { join, resolve } from "node:path";
import { REPOSITORY, run, runOnLoopback } from "./run.ts";

const EXAMPLES: string[] = ["langgraph", "openai-agents"];

const folder = resolve(process.env.PYTHON_VENVS ?? join(REPOSITORY, "dist", "python"));

for (const example of EXAMPLES) {
  const venv = join(folder, example);
  const requirements = join("examples", example, "requirements.txt");
  run("python3", ["-m", "venv", venv]);
  run(join(venv, "bin", "python"), ["-m", "pip", "install", "--quiet", "-r", requirements]);
}

const test = ["test", "--timeout", "120000", "./tests/python/examples.python.ts"];
runOnLoopback([process.execPath, ...test, ...process.argv.slice(2)], { PYTHON_VENVS: folder });
