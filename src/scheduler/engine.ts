import type { Batch } from "../store/batch.js";
import { schedulerReads } from "../store/reads/index.js";
import { createParts, type Parts } from "./parts.js";
import { blame, onBehalfOf, type Suspect } from "./pass/faults.js";
import type { Memory } from "./pass/loop.js";
import { Pass, type PassHost } from "./pass/pass.js";
import { topics } from "./pass/watches.js";
import type { Commit, Settings } from "./types.js";

/** The scheduler's memory: its parts, and the order in which a pass takes them. */
export type Engine = Parts & Memory;

/** The one way into memory, for a first start, a takeover and a failed pass alike. */
export async function loadEngine(settings: Settings, host: PassHost, suspects: Suspect[]): Promise<Engine> {
  const { epoch } = settings.store;
  const reads = schedulerReads(settings.store);
  const [counters, dags, importErrors, pools, rateStarts, backfills, resident, queues, wakeAt, unparsed, abandoned] =
    await Promise.all([
      reads.catalog.counters(),
      reads.catalog.dags(),
      reads.catalog.importErrors(),
      reads.catalog.pools(),
      reads.catalog.rateStarts(),
      reads.backfills.unfinished(),
      reads.runs.resident(),
      reads.runs.queues(),
      reads.runs.nextWakeAt(),
      reads.runs.dagsWithUnparsed(),
      reads.runs.abandonedIds(),
    ]);
  const [sleepers, expiry] = await Promise.all([reads.runs.sleepers(), reads.messages.nextExpiry()]);
  const loadedSeq = counters.eventHighWater;
  const pass = new Pass(host, settings.clock.now(), counters);
  const parts = createParts(settings, pass, reads, importErrors);
  await parts.catalog.load(dags);
  parts.limits.load(pools, rateStarts);
  parts.backfills.load(backfills);
  const snapshots = await parts.quarantine.impose(suspects, await parts.loader.snapshots(resident, true));
  pass.now = Math.max(pass.now, settings.clock.now());
  for (const snapshot of snapshots) {
    onBehalfOf({ runId: snapshot.row.id }, () => parts.lifecycle.restore(parts.loader.adopt(snapshot)));
  }
  parts.queues.load(queues, sleepers);
  parts.inbox.expireBy(expiry);
  parts.delivery.load();
  parts.deadlines.wakeBy(wakeAt);
  for (const dagKey of unparsed) parts.parsing.note(parts.catalog.byKey(dagKey));
  parts.abandoned.load(abandoned);
  parts.namedSchedules.load(await reads.schedules.waiting());

  return {
    ...parts,
    epoch,
    loadedSeq,
    get hasWork() {
      return pass.hasDeferred || parts.queues.loosened.size > 0;
    },
    advance: () => advance(parts),
    committed: (batch, durationMs) => committed(parts, batch, durationMs),
  };
}

/** Each part leaves what it cannot do itself in a list, which a later phase empties. */
function advance(parts: Parts): void {
  const {
    pass,
    catalog,
    dispatcher,
    workers,
    runs,
    events,
    outbox,
    childWaits,
    lifecycle,
    abandoned,
    admission,
    children,
  } = parts;
  admission.newPass();
  do {
    if (catalog.hasChanges) followDags(parts);
    pass.timers.fireDue(pass.now);
    lifecycle.settle();
    for (const runId of childWaits.abandoned.splice(0)) abandoned.add(runId);
    followRuns(parts);
  } while (
    admission.admit() ||
    catalog.hasChanges ||
    runs.touched.size > 0 ||
    childWaits.abandoned.length > 0 ||
    (pass.timers.nextAt ?? Number.POSITIVE_INFINITY) <= pass.now
  );
  children.advance();
  parts.childRepairs.advance();
  parts.childUndos.advance();
  parts.autoUpgrades.advance(workers.changed);
  if (workers.changed) {
    outbox.workersChanged();
    parts.delivery.workersChanged();
    dispatcher.reroute();
  }
  parts.keyChecks.advance();
  parts.delivery.advance();
  outbox.advance();
  dispatcher.dispatch();
  events.seal();
}

function followDags({ catalog, watches, workers, limits, queues, schedules }: Parts): void {
  for (const { dag, newVersion, deleted } of catalog.takeChanges()) {
    onBehalfOf(dag.owner, () => {
      if (deleted) schedules.stop(dag);
      else schedules.plan(dag);
      limits.dagChanged(dag);
      queues.loosenAll(dag, newVersion);
      if (!newVersion) return;
      watches.announce(topics.dag(dag.id));
      workers.routesChanged();
    });
  }
}

function followRuns({ lifecycle, sleep, deadlines, parsing }: Parts): void {
  for (const run of lifecycle.entered) {
    try {
      deadlines.review(run);
    } catch (error) {
      throw blame(run.owner, error);
    }
    if (run.row.unparsed) parsing.note(run.dag);
  }
  lifecycle.entered.clear();
  for (const run of lifecycle.idle)
    if (onBehalfOf(run.owner, () => sleep.tryToSleep(run))) deadlines.wakeBy(run.row.wakeAt);
  lifecycle.idle.clear();
}

function committed({ pass, workers, runs, events }: Parts, batch: Batch, durationMs: number): Commit | undefined {
  const news = events.take();
  const workersChanged = workers.changed;
  workers.changed = false;
  pass.committed();
  workers.flush();
  runs.evict();
  if (batch.isEmpty && !workersChanged) return undefined;
  const changed: Commit["changed"] = batch.tables;
  if (workersChanged) changed.add("worker");
  return { ...news, lastSeq: pass.counters.eventHighWater, changed, batch, durationMs };
}
