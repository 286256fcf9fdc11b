// The runs that services start: those that wait for a message, replace the oldest, are debounced, or are undone.
import { serialKey } from "#sdk/contract/serial-keys.js";
import type { Actors } from "./actors.js";
import { PATIENCE_MS } from "./releases.js";
import type { World } from "./world.js";

const KEYS = ["a", "b"];

/** Triggers such runs and sends messages, early and late, and checks what became of them. */
export class Services {
  /** How many of their calls have had no answer yet. */
  unanswered = 0;
  /** The id that each message's idempotency key was acknowledged with. */
  readonly #messages = new Map<string, string>();
  readonly #runIds = new Set<string>();
  #calls = 0;

  constructor(
    readonly world: World,
    readonly actors: Actors,
    readonly db,
  ) {}

  plan(withinMs: number) {
    const { world } = this;
    const { random } = world;
    const dagId = random.pick(["order", "order", "replacing", "debounced", "saga", "saga"]);
    const at = (call: () => void) => world.after(random.between(0, withinMs), call);
    for (let count = random.between(0, 4); count > 0; count--) {
      at(() => this.#trigger(dagId, random.pick(KEYS)));
      if (dagId !== "order") continue;
      const [key, idempotencyKey] = [random.pick(KEYS), `message ${count}`];
      for (let copies = random.between(1, 2); copies > 0; copies--) at(() => this.#send(key, idempotencyKey));
    }
  }

  async check() {
    const { world, db } = this;
    const stored = await db.run.count({ where: { id: { in: [...this.#runIds] } } });
    world.require(stored === this.#runIds.size, "an acknowledged trigger was lost");
    await this.#checkUndos();
    const messages = await db.message.findMany();
    const ids = messages.map(({ id }) => id);
    world.require(
      ids.sort().join() === [...this.#messages.values()].sort().join(),
      "a message is lost or stored twice",
    );

    const waits = await db.taskInstance.findMany({ where: { taskId: "paid" }, include: { run: true } });
    const values = await db.xCom.findMany({ where: { taskId: "paid" } });
    for (const { state, runId, key, payload, createdAt } of messages) {
      const takers = values.filter(({ value }) => value.includes(payload)).map((value) => value.runId);
      world.require(takers.join() === (state === "DELIVERED" ? runId : ""), "a message is not with just its one task");
      const own = waits.filter(({ run }) => JSON.parse(run.params).key === JSON.parse(key));
      world.require(state !== "DELIVERED" || own.some((wait) => wait.runId === runId), "a message went to another key");
      // After an outage a wait fails later than its time was up.
      const waitedUntil = (wait) => Math.min(wait.endedAt, Number(wait.waitingSince) + PATIENCE_MS);
      const missed = own.some((wait) => wait.state === "FAILED" && waitedUntil(wait) > createdAt);
      world.require(state === "DELIVERED" || !missed, "a task gave up waiting for a message that had come");
      if (state === "DELIVERED") world.note("a message was delivered");
    }
  }

  async #checkUndos() {
    const { world, db } = this;
    for (const { state, taskInstances } of await db.run.findMany({
      where: { dag: { id: "saga" } },
      include: { taskInstances: true },
    })) {
      const tasks = Object.fromEntries(taskInstances.map((task) => [task.taskId, task]));
      for (const id of ["reserve", "charge"]) {
        const undo = tasks[`${id}.undo`];
        const due = state !== "SUCCESS" && tasks[id]?.state === "SUCCESS";
        const blocked = undo?.state === "UPSTREAM_FAILED" && tasks["charge.undo"].state === "FAILED";
        const tried = undo?.state === "SUCCESS" || (undo?.state === "FAILED" && undo.attempt > 3);
        world.require(
          due ? tried || blocked : !undo,
          due ? "an undo that was due did not run" : "sound work was undone",
        );
        if (tried) world.note("a task was undone");
      }
      const [first, second] = [tasks["charge.undo"], tasks["reserve.undo"]];
      world.require(!(first && second?.startedAt && second.startedAt < first.endedAt), "undos ran out of order");
    }
  }

  #trigger(dagId: string, key: string) {
    const request = { dagId, params: { key }, idempotencyKey: serialKey("service", ++this.#calls) };
    this.#call(
      (scheduler, caller) => scheduler.trigger([request], caller),
      ([{ run }]) => {
        this.#runIds.add(run.id);
        if (dagId !== "saga" || !this.world.fault(0.3, "a saga is cancelled")) return;
        this.world.after(this.world.random.between(0, 1_000), () => this.actors.cancel(run.id));
      },
    );
  }

  #send(key: string, idempotencyKey: string) {
    const request = { dagId: "order", name: "paid", key, payload: idempotencyKey, idempotencyKey };
    this.#call(
      (scheduler, caller) => scheduler.sendMessage(request, caller),
      ({ message: { id } }) => {
        this.world.require((this.#messages.get(idempotencyKey) ?? id) === id, "one idempotency key gave two messages");
        this.#messages.set(idempotencyKey, id);
      },
    );
  }

  #call(command, onAnswer) {
    this.unanswered++;
    void this.actors.insist(command, onAnswer).then(() => this.unanswered--);
  }
}
