import { handoffCreate, mcpCreate } from "./create.ts";
import { handoffList, handoffShow, httpShow } from "./read.ts";
import { handoffAccept, handoffClose, handoffVerify, remoteReceipts } from "./receive.ts";

export { handoffAccept, handoffClose, handoffCreate, handoffList, handoffShow, handoffVerify };

export const operations = [
  ...[handoffCreate, mcpCreate],
  ...[handoffVerify, handoffAccept, handoffClose, ...remoteReceipts],
  ...[handoffList, handoffShow, httpShow],
];
