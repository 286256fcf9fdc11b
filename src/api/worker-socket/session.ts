import { DagwireError, type ServerMessage, type WorkerMessageOf } from "../../../sdk/contract/index.js";
import { toWire } from "../../../sdk/contract/wire.js";
import { notLeading } from "../../scheduler/pass/loop.js";
import type { Logger, WorkerPort } from "../../scheduler/types.js";
import { answerRequest, isSecretsRequest, type Write } from "../../secrets/index.js";
import { asHost } from "../access/grants.js";
import { mayHostWork, type Principal } from "../access/principal.js";
import type { Services } from "../context.js";
import type { Authenticator } from "../transport/authenticator.js";
import { maskError } from "../transport/errors.js";
import { type Peer, TRY_AGAIN_LATER } from "../transport/peer.js";
import { parseFrame } from "./frames.js";
import { LogIntake } from "./log-intake.js";

const POLICY_VIOLATION = 1008;

interface Attached {
  principal: Principal;
  port: WorkerPort;
  intake: LogIntake;
}

/** One worker's connection. It serves logs, connections and variables, and passes the rest to the scheduler. */
export class WorkerSession {
  readonly #peer: Peer;
  readonly #services: Services;
  readonly #logger: Logger;
  #greeted = false;
  #detach: (() => void) | undefined;

  constructor(peer: Peer, services: Services, logger: Logger) {
    this.#peer = peer;
    this.#services = services;
    this.#logger = logger;
  }

  async start(authenticator: Authenticator): Promise<void> {
    const { socket, request } = this.#peer;
    socket.pause();
    try {
      const principal = asHost(await authenticator.admit(request.headers.authorization, request.socket.remoteAddress));
      if (!mayHostWork(principal)) {
        throw new DagwireError("FORBIDDEN", "A worker needs a token with the role WORKER, AUTHOR or ADMIN.");
      }
      if (!this.#peer.isOpen) return;
      // When the lead is lost, the scheduler decides whether the worker stays.
      const release = authenticator.watchToken(principal, (reason) => this.#fail(reason));
      socket.once("close", release);
      this.#attach(principal);
    } catch (error) {
      this.#fail(error);
    } finally {
      socket.resume();
    }
  }

  #attach(principal: Principal): void {
    const { socket } = this.#peer;
    const port = this.#services.scheduler.connectWorker({
      actor: principal.actor,
      dagIds: principal.dagIds,
      send: (messages) => this.#send(messages),
      close: () => socket.close(TRY_AGAIN_LATER),
    });
    const intake = new LogIntake({
      peer: this.#peer,
      port,
      scope: principal.dagIds,
      services: this.#services,
      onStored: (chunks) => this.#send([{ type: "logAck", chunks }]),
      onFailure: (error) => this.#fail(error),
    });
    const worker = { principal, port, intake };
    this.#peer.trust();
    this.#detach = () => port.closed();
    socket.once("close", () => this.#leave());
    socket.on("message", (data) => {
      try {
        if (this.#peer.isOpen) this.#receive(worker, data as Buffer);
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  #receive(worker: Attached, frame: Buffer): void {
    const messages = parseFrame(frame, !this.#greeted);
    this.#greeted = true;
    // Logs are queued first, so that they are pending before anyone can see their task end.
    const logs = messages.filter((message) => message.type === "log");
    if (logs.length > 0) worker.intake.take(logs);
    worker.port.receive(messages);
    for (const message of messages) if (message.type === "request") void this.#answer(worker, message);
  }

  async #answer(
    { principal, port }: Attached,
    { id, assignmentId, request }: WorkerMessageOf<"request">,
  ): Promise<void> {
    if (!isSecretsRequest(request)) return;
    const { scheduler, secrets } = this.#services;
    try {
      if (!scheduler.leading) throw notLeading();
      const dagId = port.dagOf(assignmentId);
      // A Python DAG file may read them while it loads, which is no attempt.
      const whileLoading = assignmentId === "" && (request.op === "variableGet" || request.op === "connection");
      if (dagId === undefined && !whileLoading) {
        throw new DagwireError("ATTEMPT_CLOSED", "The attempt has closed, so it cannot use connections or variables.");
      }
      const audit = { ...principal, action: request.op, dagId };
      const write: Write = (change, detail) =>
        scheduler.write(change, { ...audit, detail: { ...detail, assignmentId } });
      this.#send([{ type: "reply", id, value: await answerRequest(secrets, request, write) }]);
    } catch (error) {
      const { code, message } = maskError(error, this.#logger);
      this.#send([{ type: "reply", id, error: { code, message } }]);
    }
  }

  /** It leaves at once, so that the worker runs its tasks while the server tells everyone else of the commit. */
  #send(messages: ServerMessage[]): void {
    if (this.#peer.isOpen) this.#peer.socket.send(toWire(messages));
  }

  #fail(error: unknown): void {
    const { code, message } = maskError(error, this.#logger);
    if (code === "UNAVAILABLE" || code === "INTERNAL") {
      this.#peer.socket.close(TRY_AGAIN_LATER);
    } else if (this.#peer.isOpen) {
      this.#logger.warn({ code, reason: message }, "A worker was refused");
      this.#send([{ type: "refused", code, message }]);
      this.#peer.socket.close(POLICY_VIOLATION);
    }
    this.#leave();
  }

  /** The scheduler must not hand work to a socket that is closing. */
  #leave(): void {
    const detach = this.#detach;
    this.#detach = undefined;
    detach?.();
  }
}
