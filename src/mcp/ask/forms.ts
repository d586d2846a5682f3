/**
 * Putting a form to the person behind a client. The answer arrives beside a tool's arguments, where
 * no model writes.
 */
import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  type ElicitRequestFormParams,
  type ElicitResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { badInput } from "../../system/errors.ts";

/** A person may be away for long. A host's own limit on a tool call usually comes first. */
const PATIENCE_MS = 3_600_000;

/** A client may never come back with a form, so the oldest are forgotten. */
const MOST_OPEN = 100;

export interface CaseForm {
  /** What is asked about. An answer counts for nothing else. */
  subject: string;
  /** A fingerprint of what the form shows. */
  seen: string;
  form: ElicitRequestFormParams;
}

export interface FormReply {
  action: ElicitResult["action"] | "none";
  content?: Record<string, unknown>;
  /** The fingerprint of the form that was answered, which an earlier call may have made. */
  seen: string;
}

export type PutForm = (question: CaseForm) => Promise<FormReply | InputRequiredResult>;

declare module "../../operations/context.ts" {
  interface Caller {
    /** Present where the MCP client can show a form. */
    putForm?: PutForm;
  }
}

type Request = ServerContext["mcpReq"];

/** Before there were two modes, a client declared forms by naming none. */
function showsForms({ elicitation }: ClientCapabilities = {}): boolean {
  return elicitation !== undefined && (elicitation.form !== undefined || !elicitation.url);
}

/** Up to revision 2025-11-25 the server asks the client, while the tool's call waits. */
async function putDuringCall(request: Request, { form, seen }: CaseForm): Promise<FormReply> {
  try {
    const { action, content } = await request.send(
      { method: "elicitation/create", params: form },
      { signal: request.signal, timeout: PATIENCE_MS },
    );
    return { action, content, seen };
  } catch {
    return { action: "none", seen };
  }
}

/** The forms of one connection. */
export class Forms {
  /** By a random ticket, which is good once. The client holds nothing that it could alter. */
  private readonly open = new Map<string, Omit<CaseForm, "form">>();

  /** The newer protocol declares capabilities in each request, the older one once. */
  forRequest(request: Request, declaredOnce: ClientCapabilities | undefined): PutForm | undefined {
    const envelope: Record<string, ClientCapabilities | undefined> = request.envelope ?? {};
    const declared = envelope[CLIENT_CAPABILITIES_META_KEY];
    if (!showsForms(declared ?? declaredOnce)) return undefined;
    if (!declared) return (question) => putDuringCall(request, question);
    // From revision 2026-07-28 the call ends with the form, and is made again with the answer.
    const ticket = request.requestState<string>();
    return async (question) =>
      ticket === undefined ? this.handOut(question) : this.takeBack(ticket, request, question);
  }

  private handOut({ form, subject, seen }: CaseForm): InputRequiredResult {
    const ticket = crypto.randomUUID();
    this.open.set(ticket, { subject, seen });
    for (const old of [...this.open.keys()].slice(0, -MOST_OPEN)) this.open.delete(old);
    return inputRequired({
      inputRequests: { ruling: inputRequired.elicit(form) },
      requestState: ticket,
    });
  }

  private takeBack(ticket: string, request: Request, { subject }: CaseForm): FormReply {
    const asked = this.open.get(ticket);
    this.open.delete(ticket);
    if (asked?.subject !== subject)
      throw badInput(
        "unknown_form",
        "This answers no form that is open for this case, so nothing was ruled.",
        "Call list_escalations with ask again.",
      );
    const response = inputResponse(request.inputResponses, "ruling");
    const { seen } = asked;
    return response.kind === "elicit" ? { ...response, seen } : { action: "none", seen };
  }
}
