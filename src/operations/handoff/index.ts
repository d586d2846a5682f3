import { handoffCreate, remoteCreates } from "./create.ts";
import { handoffList, handoffShow } from "./read.ts";
import { handoffAccept, handoffClose, handoffVerify, remoteReceipts } from "./receive.ts";

export { handoffAccept, handoffClose, handoffCreate, handoffList, handoffShow, handoffVerify };

export const operations = [
  ...[handoffCreate, ...remoteCreates],
  ...[handoffVerify, handoffAccept, handoffClose, ...remoteReceipts],
  ...[handoffList, handoffShow],
];
