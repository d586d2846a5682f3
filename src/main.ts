/** Picks a front door from the arguments, and loads only that one. */
const args = /handoff-steward-mcp$/.test(process.argv0) ? ["mcp", ...process.argv.slice(2)] : process.argv.slice(2);

const { runCommand } = await import("./cli/run.ts");
process.exitCode = await runCommand(args);

export {};
