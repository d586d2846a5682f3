import type { Operation } from "./operation.ts";

export function takesRequestId({ published, input }: Operation): boolean {
  return "request_id" in (published ?? input).shape;
}

/** A write with a request id is finished, not repeated, however far its first attempt came. */
export function withRequestId<Input>(operation: Operation, input: Input, id: () => string): Input {
  if (!takesRequestId(operation)) return input;
  return { ...input, request_id: (input as { request_id?: string }).request_id ?? id() };
}
