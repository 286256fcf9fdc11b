import { DagwireError, messageOf } from "../../../sdk/contract/index.js";
import type { AttemptReporter } from "../../../sdk/worker/executor.js";
import { secretsRevealed } from "../../../sdk/worker/secrets.js";
import type { AttemptSays, ToChild } from "../messages.js";

export interface RelayEnd {
  send(reply: ToChild): void;
  /** The attempt's process has come to know a secret. */
  learnt(secret: string): void;
}

/** Passes on what an attempt in another process says to its worker. */
export function relay(message: AttemptSays, reporter: AttemptReporter, process: RelayEnd): void {
  switch (message.type) {
    case "output":
      reporter.write(message.text);
      break;
    case "mask":
      process.learnt(message.secret);
      reporter.mask(message.secret);
      break;
    case "describe":
      reporter.describe(message.details);
      break;
    case "progress":
      reporter.progress(message.progress);
      break;
    case "emit":
      reporter.emit(message.value);
      break;
    case "request":
      reporter.request(message.request).then(
        (value) => {
          for (const secret of secretsRevealed(message.request, value)) process.learnt(secret);
          process.send({ type: "reply", id: message.id, value });
        },
        (error) => {
          const code = error instanceof DagwireError ? error.code : "INTERNAL";
          process.send({ type: "reply", id: message.id, error: { code, message: messageOf(error) } });
        },
      );
      break;
  }
}
