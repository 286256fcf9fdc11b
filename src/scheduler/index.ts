import { steadyClock, wallClock } from "../../sdk/contract/clock.js";
import { checkSize, DagwireError, LIMITS, type Outcome } from "../../sdk/contract/index.js";
import { encodeParams, type Params } from "./catalog/params.js";
import { importRuns } from "./commands/import-runs.js";
import { checkAhead, checkForTrigger, overlapping, takesTime, withPatience } from "./commands/params-ahead.js";
import { whyRunWaits, whyTaskWaits } from "./commands/reasons.js";
import { sendMessage } from "./commands/send-message.js";
import * as commands from "./commands/small.js";
import { upgrade } from "./commands/upgrade.js";
import { type Engine, loadEngine } from "./engine.js";
import { guardClock } from "./pass/guarded-clock.js";
import { Leadership } from "./pass/leadership.js";
import { Loop, notLeading } from "./pass/loop.js";
import { PieceTransfer } from "./protocol/piece-transfer.js";
import { Port, type PortHost } from "./protocol/port.js";
import { atIndex, type Draft } from "./runs/trigger.js";
import type { BackfillPlan } from "./schedules/backfill-plan.js";
import type { BackfillRequest, Commit, Scheduler, SchedulerOptions, Settings } from "./types.js";

export type * from "./types.js";
export { WAIT_KINDS } from "./types.js";

const DEFAULT_WORKER_LEASE_MS = 30_000;
/** On top of its own time limit, for a one-off operator's way to a worker and back. */
const TRANSIT_MS = 5_000;

function subscribe<Listener>(listeners: Set<Listener>, listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function createScheduler(given: SchedulerOptions): Scheduler {
  const { store, pieces, logger, leaseClock = steadyClock, schedules = true } = given;
  const clock = given.clock ?? guardClock(wallClock, steadyClock, logger, reload);
  const workerLeaseMs = given.workerLeaseMs ?? DEFAULT_WORKER_LEASE_MS;
  const settings: Settings = { store, pieces, logger, clock, leaseClock, schedules, workerLeaseMs };
  const commitListeners = new Set<(commit: Commit) => void>();
  const leadershipListeners = new Set<(leading: boolean) => void>();
  let announced = false;

  const loop: Loop<Engine> = new Loop<Engine>(settings, {
    load: (host, suspects) => loadEngine(settings, host, suspects),
    committed(commit) {
      for (const listener of commitListeners) listener(commit);
    },
    dropped,
  });
  const leadership = new Leadership(settings, loop, leadershipChanged, () => {
    const { memory } = loop;
    memory?.pass.post(undefined, () => memory.workers.checkLeases());
  });
  const host: PortHost = {
    settings,
    loop,
    pieces: new PieceTransfer(pieces, leaseClock, () => loop.commits),
    exclusive: () => leadership.exclusive,
    unstorable: new Set(),
    ports: new Set(),
  };

  function dropped(): void {
    leadershipChanged();
    leadership.take();
  }

  /** Loading again sets right what was dated by a clock that has since been put back. */
  function reload(): void {
    loop.drop();
    dropped();
  }

  function leadershipChanged(): void {
    // While this server holds the lease, workers keep their connection until there is memory to attach to.
    for (const port of host.ports) {
      if (loop.memory ? port.memory === loop.memory : leadership.holdsLease && !leadership.stopped) continue;
      port.link.close();
      port.closed();
    }
    if (announced === (loop.memory !== undefined)) return;
    announced = !announced;
    for (const listener of leadershipListeners) listener(announced);
  }

  function engine(): Engine {
    if (!loop.memory) throw notLeading();
    return loop.memory;
  }

  async function prepareBackfill(request: BackfillRequest): Promise<{ plan: BackfillPlan; params: Params }> {
    const { catalog, backfillPlanner, backfills } = engine();
    const dag = catalog.requireInService(request.dagId);
    const { params } = await checkAhead(settings, loop, dag, encodeParams(request.params));
    if (params instanceof DagwireError) throw params;
    const plan = await backfillPlanner.plan(dag, request, clock.now());
    backfills.checkFree(dag, plan);
    return { plan, params };
  }

  return {
    start: () => leadership.start(),
    stop: () => leadership.stop(),
    async idle() {
      await leadership.idle();
      await loop.idle();
    },
    get leading() {
      return loop.memory !== undefined;
    },
    get lastSeq() {
      return loop.lastSeq;
    },
    now: () => clock.now(),
    onCommit: (listener) => subscribe(commitListeners, listener),
    onLeadership: (listener) => subscribe(leadershipListeners, listener),

    register: (definition, caller) => loop.submit(({ registration }) => registration.register(definition, caller)),
    deploy: (publication, caller) => loop.submit(({ deploys }) => deploys.publish(publication, caller)),
    pin: (dagId, version, caller) => loop.submit(({ deploys }) => deploys.pin(dagId, version, caller)),
    pruneCode: (prunable) => loop.submit(({ deploys }) => deploys.pruneCode(prunable)),
    setPaused: (dagId, paused, caller) =>
      loop.submit(commands.setPaused(dagId, paused, caller)).then((row) => ({ ...row })),
    async deleteDag(dagId, caller) {
      let gone = false;
      while (!gone) gone = await loop.submit(({ deletion }) => deletion.deleteDagPart(dagId, caller));
    },

    async trigger(requests, caller) {
      if (requests.length > LIMITS.runsPerTrigger) {
        throw new DagwireError(
          "LIMIT_EXCEEDED",
          `One call can trigger at most ${LIMITS.runsPerTrigger} runs, not ${requests.length}.`,
        );
      }
      const ahead: Promise<unknown>[] = [];
      const drafts = requests.map(
        (request, index): Draft => ({ ...request, given: atIndex(index, () => encodeParams(request.params)) }),
      );
      for (const draft of drafts) {
        const dag = loop.memory?.catalog.get(draft.dagId);
        const earlier = dag ? overlapping(engine(), dag) : [];
        if (dag && (earlier.length > 0 || takesTime(dag, draft.given)))
          ahead.push(
            checkForTrigger(settings, loop, dag, draft.given, earlier).then((done) =>
              Object.assign(draft, { ahead: done }),
            ),
          );
      }
      if (ahead.length > 0) await Promise.all(ahead);
      const runs = await loop.submit(({ triggers }) => triggers.trigger(drafts, caller));
      return runs.map(({ view, created }) => ({ dagId: view.dagId, run: view.run, created }));
    },
    cancel: (runId, caller) => loop.submit(({ repairs }) => repairs.cancel(runId, caller)),
    upgrade: async (request, caller) => upgrade(settings, loop, engine(), request, caller),
    stopTeardowns: (runId, caller) => loop.submit(({ repairs }) => repairs.stopTeardowns(runId, caller)),
    repair: (request, caller) => loop.submit(({ repairs }) => repairs.repair(request, caller)),
    importRuns: (dagId, runs, caller) => loop.submit(importRuns(dagId, runs, caller)),
    deleteRuns: (runIds, caller) => loop.submit(({ deletion }) => deletion.deleteRuns(runIds, caller)),
    pruneRuns: (runIds, endedBefore) => loop.submit(({ deletion }) => deletion.pruneRuns(runIds, endedBefore)),
    async answerApproval(task, answer, caller) {
      const { verdict } = await loop.submit(commands.answerApproval(task, answer, caller));
      const refusal = verdict && (await withPatience(settings, verdict));
      if (refusal) throw refusal;
    },
    sendMessage: async (request, caller) => sendMessage(settings, loop, engine(), request, caller),
    postAssetEvent: (asset, extra, caller) => loop.submit(commands.postAssetEvent(asset, extra, caller)),

    previewBackfill: async (request) => (await prepareBackfill(request)).plan,
    async createBackfill(request, caller) {
      const { plan, params } = await prepareBackfill(request);
      return loop.submit(
        ({ backfills }) =>
          () =>
            backfills.create(request, plan, params, caller),
      );
    },
    setBackfillState: (id, state, caller) => loop.submit(({ backfills }) => backfills.setState(id, state, caller)),
    async setSchedule(request, caller) {
      const given = checkSize(
        encodeParams(request.params),
        "The value of a schedule's params",
        LIMITS.scheduleParamsSize,
      );
      const dag = engine().catalog.requireInService(request.dagId);
      const ahead = dag.version.manifest.paramsParsedByWorker
        ? await checkAhead(settings, loop, dag, given)
        : undefined;
      return loop.submit(({ scheduleEdits }) => scheduleEdits.set(request, { given, ahead }, caller));
    },
    setSchedulePaused: (key, paused, caller) =>
      loop.submit(({ scheduleEdits }) => scheduleEdits.setPaused(key, paused, caller)),
    deleteSchedule: (key, caller) => loop.submit(({ scheduleEdits }) => scheduleEdits.delete(key, caller)),
    setPool: (pool, caller) => loop.submit(commands.setPool(pool, caller)),
    deletePool: (name, caller) => loop.submit(commands.deletePool(name, caller)),

    write: (change, audit) =>
      loop.submit(({ pass }) => () => {
        change(pass.work);
        if (audit) pass.audit(audit, audit.action, audit.dagId ?? null, audit.detail);
      }),
    runOnWorker(operator, timeoutMs) {
      let cancelTimer: () => void;
      return new Promise<Outcome>((resolve, reject) => {
        cancelTimer = leaseClock.after(timeoutMs + TRANSIT_MS, () =>
          reject(new DagwireError("UNAVAILABLE", "No worker answered in time.")),
        );
        loop.submit(commands.runOnWorker(operator, timeoutMs, resolve)).catch(reject);
      }).finally(() => cancelTimer());
    },

    nextRuns(dagId, count) {
      const dag = loop.memory?.catalog.get(dagId);
      return dag ? engine().schedules.preview(dag, count, clock.now()) : [];
    },
    activeRun(runId) {
      const run = loop.memory?.runs.get(runId);
      if (!run || run.deleted) return undefined;
      return { dagId: run.dag.id, state: run.committedState ?? run.state, ending: run.ending };
    },
    whyRunWaits: (run) => whyRunWaits(engine(), run),
    whyTaskWaits: (task) => whyTaskWaits(engine(), task),
    stats: () => commands.stats(loop.memory),

    connectWorker: (link) => new Port(host, link),
    workerDied(workerId) {
      const { memory } = loop;
      memory?.pass.post(undefined, () => {
        const worker = memory.workers.get(workerId);
        if (worker) memory.workers.dismiss(worker, "The worker died while it held the task.");
      });
    },
  };
}
