import { afterAll } from "bun:test";
import { cleanUp } from "./sandbox.ts";

afterAll(cleanUp, 120_000);
