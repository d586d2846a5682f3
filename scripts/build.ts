/** Compiles `dist/handoff-steward`, or the file that OUTFILE names. */
import { compile } from "./compile.ts";

compile(process.env.OUTFILE ?? "dist/handoff-steward");
