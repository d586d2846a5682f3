import { taskAdd, taskUpdate } from "./task-plan.ts";
import { taskGraph, taskList, taskShow } from "./task-read.ts";
import { taskClaim, taskDone, taskFail, taskGate, taskHandoff, taskRelease } from "./task-work.ts";

export const operations = [
  taskAdd,
  taskUpdate,
  taskList,
  taskShow,
  taskClaim,
  taskRelease,
  taskDone,
  taskHandoff,
  taskFail,
  taskGate,
  taskGraph,
];
