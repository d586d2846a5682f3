/**
 * `npm run build -- [--bytecode]` compiles `dist/handoff-steward`, or the file that OUTFILE names.
 */
import { BYTECODE, compile, MACHINE_CODE, MACHINE_CODE_HERE } from "./compile.ts";

const machineCode = MACHINE_CODE_HERE && !process.argv.includes("--bytecode");
compile(process.env.OUTFILE ?? "dist/handoff-steward", machineCode ? MACHINE_CODE : BYTECODE);
