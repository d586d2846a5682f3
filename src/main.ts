/** Picks a front door from the arguments, and loads only that one. */
const args = /handoff-steward-mcp$/.test(process.argv0)
  ? ["mcp", ...process.argv.slice(2)]
  : process.argv.slice(2);

if (args[0] === "hook" && args[1] && !args.some((word) => word === "--help" || word === "-h")) {
  const { runHook } = await import("./hooks/run.ts");
  process.exitCode = await runHook(args.slice(1));
} else {
  const { runCommand } = await import("./cli/run.ts");
  process.exitCode = await runCommand(args);
}

export {};
