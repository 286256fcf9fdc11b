import { encodeJson, LIMITS } from "../../../sdk/contract/index.js";
import { checkPayload, invalidPayload } from "../messages/inbox.js";
import type { Parts } from "../parts.js";
import { messageKey } from "../tasks/receives.js";
import type { Caller, MessageRequest, SentMessage, Settings } from "../types.js";
import { askWorker, type Submit, storeAhead } from "./params-ahead.js";

/** The payload is checked and stored ahead of the pass, as params are. A repeated message is not held to its payload. */
export async function sendMessage(
  settings: Settings,
  loop: Submit,
  parts: Parts,
  request: MessageRequest,
  caller: Caller,
): Promise<SentMessage> {
  const { name } = request;
  const dag = parts.catalog.require(request.dagId);
  const key = messageKey(request.key, "The message's key");
  const text = encodeJson(request.payload ?? null, "The payload", LIMITS.paramsSize, "INVALID_INPUT");
  let unparsed = false;
  const payload = await storeAhead(async () => {
    const receiver = await parts.inbox.receiverOf(dag, name, key);
    const input = await settings.pieces.write(checkPayload(name, receiver, text));
    if (!receiver.parsedByWorker) return input;
    const { version, taskId } = receiver;
    const verdict = await askWorker(settings, loop, { dag, version, schema: "message", name, taskId, input });
    if (verdict?.status === "refused") throw invalidPayload(name, verdict.message, verdict.path);
    unparsed = !verdict;
    return verdict?.value ?? input;
  });
  const sent = await loop.submit(({ inbox }) => inbox.send({ ...request, key, payload, unparsed }, caller));
  return { ...sent, message: { ...sent.message } };
}
