// The people and services that use a simulated installation.
import { isDeepStrictEqual } from "node:util";
import { toCursor } from "#src/api/feed/events.js";
import type { Server } from "./nodes.js";
import { type Release, upload } from "./releases.js";
import type { Witness } from "./witness.js";
import type { World } from "./world.js";

const CALLER = { actor: "simulation" };

export class Actors {
  constructor(
    readonly world: World,
    readonly witness: Witness,
    readonly findServer: () => Server | undefined,
  ) {}

  /** Asks as a client does: again and again, of whichever server leads, until one answers. */
  async insist(command, onAnswer = (_) => {}) {
    let answered = false;
    for (; !answered; await this.world.sleep(1_000)) {
      const server = this.findServer();
      if (!server) continue;
      command(server.scheduler, CALLER, server).then(
        (result) => {
          answered = true;
          onAnswer(result);
        },
        (error) => this.#expect(error, /UNAVAILABLE|DAG_NOT_FOUND/, "a caller"),
      );
    }
  }

  trigger(dagId: string, idempotencyKey: string) {
    return this.insist(
      (scheduler) => scheduler.trigger([{ dagId, idempotencyKey }], CALLER),
      ([{ run }]) => this.witness.triggerAcknowledged(idempotencyKey, run.id),
    );
  }

  deploy(definitions: Release) {
    return this.insist(async (scheduler, _, { pieces }) => {
      const publication = { name: "default", definitions, codes: {}, blank: [] };
      const { lacking } = await scheduler.deploy(publication, CALLER);
      if (lacking.length === 0) return;
      const codes = await upload(lacking, async (text) => (await pieces.put({ text }))[0]);
      await scheduler.deploy({ ...publication, codes }, CALLER);
    });
  }

  pin(dagId: string, version: number | null) {
    this.findServer()
      ?.scheduler.pin(dagId, version, CALLER)
      .catch((error) => this.#expect(error, /UNAVAILABLE|NOT_FOUND/, "a pin"));
  }

  cancel(runId: string) {
    this.findServer()
      ?.scheduler.cancel(runId, CALLER)
      .catch((error) => this.#expectOfRepair(error, runId));
  }

  /** Previews a repair, thinks it over, and confirms it. */
  async repair(runId: string, order: object) {
    const { world, witness } = this;
    const request = { runs: { runId }, ...order };
    const preview = await this.findServer()
      ?.scheduler.repair({ ...request, dryRun: true }, CALLER)
      .catch((error) => this.#expectOfRepair(error, runId));
    await world.sleep(world.random.pick([0, 5, 300, 2_000]));
    const server = this.findServer();
    if (!preview || !server) return;
    const confirmation = witness.repairs.sent(preview.changes);
    const plan = world.sabotage === "unplanned-repair" ? undefined : preview.plan;
    try {
      const { changes } = await server.scheduler.repair({ ...request, plan }, CALLER);
      world.note(`a repair makes ${changes.length} changes`);
      confirmation.events = server.lastEvents;
      const brief = (list) => list.map(({ taskId, mapIndex, kind, to }) => [taskId, mapIndex, kind, to]);
      world.require(isDeepStrictEqual(brief(changes), brief(preview.changes)), "a repair differs from its preview");
    } catch (error) {
      confirmation.refused = error.code === "CONFLICT";
      this.#expectOfRepair(error, runId);
    }
  }

  async subscribe() {
    const { world, witness } = this;
    for (let cursor = toCursor(0); ; await world.sleep(300)) {
      try {
        for await (const batch of (await this.findServer()?.feed.watch({}, null, cursor)) ?? []) {
          world.stir();
          for (const event of batch.events) witness.delivered(event);
          cursor = batch.cursor;
          if (world.fault(0.02, "the subscriber's socket is cut")) break;
        }
      } catch (error) {
        this.#expect(error, /UNAVAILABLE|INVALID_INPUT/, "a subscriber");
      }
    }
  }

  #expectOfRepair(error, runId: string) {
    const poisoned = runId === this.witness.poison.runId;
    this.#expect(error, poisoned ? /UNAVAILABLE|CONFLICT|INTERNAL/ : /UNAVAILABLE|CONFLICT/, "a repair");
  }

  #expect(error, codes: RegExp, who: string) {
    this.world.require(codes.test(error.code) || error.fault === "unavailable", `${who} got ${error.stack}`);
  }
}
