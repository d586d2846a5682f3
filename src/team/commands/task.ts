import { taskAdd, taskUpdate } from "./task-plan.ts";
import { taskGraph, taskList, taskShow } from "./task-read.ts";
import { taskCancel, taskRelease } from "./task-stop.ts";
import { taskClaim, taskDone, taskFail, taskGate, taskHandoff } from "./task-work.ts";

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
  taskCancel,
  taskGate,
  taskGraph,
];
