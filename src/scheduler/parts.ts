import type { ImportErrorRow } from "../store/generated/rows.js";
import type { SchedulerReads } from "../store/reads/index.js";
import { Alerts } from "./alerts/alerts.js";
import { Outbox } from "./alerts/outbox.js";
import { AssetEvents } from "./catalog/asset-events.js";
import { Catalog } from "./catalog/catalog.js";
import { Deploys } from "./catalog/deploys.js";
import { Hosts } from "./catalog/hosts.js";
import { ImportErrors } from "./catalog/import-errors.js";
import { Registration } from "./catalog/registration.js";
import { VersionRegistry } from "./catalog/version-registry.js";
import { Dispatcher } from "./dispatch/dispatcher.js";
import { Parser } from "./dispatch/parser.js";
import { Routing } from "./dispatch/routing.js";
import { SideJobs } from "./dispatch/side-jobs.js";
import { TaskLimits } from "./dispatch/task-limits.js";
import { Workers } from "./dispatch/workers.js";
import { Delivery } from "./messages/delivery.js";
import { Inbox } from "./messages/inbox.js";
import type { Pass } from "./pass/pass.js";
import { Watches } from "./pass/watches.js";
import { Requests } from "./protocol/requests.js";
import { AutoUpgrades } from "./repairs/auto-upgrades.js";
import { ChildRepairs } from "./repairs/child-repairs.js";
import { ChildUndos } from "./repairs/child-undos.js";
import { Repairs } from "./repairs/repairs.js";
import { RunRepairs } from "./repairs/run-repairs.js";
import { VersionCheck } from "./repairs/version-check.js";
import { Abandoned } from "./runs/abandoned.js";
import { Admission } from "./runs/admission.js";
import { Children } from "./runs/children.js";
import { RunDeadlines } from "./runs/deadlines.js";
import { Debounce } from "./runs/debounce.js";
import { Deletion } from "./runs/deletion.js";
import { KeyChecks } from "./runs/key-checks.js";
import { RunLifecycle } from "./runs/lifecycle.js";
import { RunLoader } from "./runs/loader.js";
import { ParamsParsing } from "./runs/parsing.js";
import { Quarantine } from "./runs/quarantine.js";
import { Results } from "./runs/results.js";
import { RunQueues } from "./runs/run-queues.js";
import { Sleep } from "./runs/sleep.js";
import { Triggers } from "./runs/trigger.js";
import { BackfillPlanner } from "./schedules/backfill-plan.js";
import { Backfills } from "./schedules/backfills.js";
import { NamedSchedules } from "./schedules/named-schedules.js";
import { ScheduleEdits } from "./schedules/schedule-edits.js";
import { Schedules } from "./schedules/schedules.js";
import { Events } from "./state/events.js";
import { RunTable } from "./state/run-table.js";
import { Approvals } from "./tasks/approvals.js";
import { Attempts } from "./tasks/attempts.js";
import { ChildWaits } from "./tasks/child-waits.js";
import { HandOvers } from "./tasks/hand-overs.js";
import { TaskLifecycle } from "./tasks/lifecycle.js";
import { Orphans } from "./tasks/orphans.js";
import { Past } from "./tasks/past.js";
import { Receives } from "./tasks/receives.js";
import { Remapping } from "./tasks/remapping.js";
import { Transitions } from "./tasks/transitions.js";
import { WaitInputs } from "./tasks/wait-inputs.js";
import { WaitTimeouts } from "./tasks/wait-timeouts.js";
import { Waits } from "./tasks/waits.js";
import type { Settings } from "./types.js";
import { ItemKeys } from "./values/item-keys.js";
import { Items } from "./values/items.js";
import { ReturnValues } from "./values/return-values.js";
import { XComs } from "./values/xcoms.js";

export type Parts = ReturnType<typeof createParts>;

/** Makes the scheduler's parts, folder by folder. Each is given what it names, and only parts made before it. */
export function createParts(settings: Settings, pass: Pass, reads: SchedulerReads, storedErrors: ImportErrorRow[]) {
  const { store, pieces, logger } = settings;
  const watches = new Watches(pass);

  const catalog = new Catalog(pass, store.versions);
  const importErrors = new ImportErrors(pass, storedErrors);
  const hosts = new Hosts(pass, catalog, importErrors);
  const oneMachine = store.dialect === "sqlite";
  const registry = new VersionRegistry({ pass, catalog, reads: reads.catalog });
  const registration = new Registration({ pass, catalog, hosts, importErrors, registry, oneMachine });
  const deploys = new Deploys({ pass, catalog, hosts, importErrors, registry, reads: reads.catalog });
  const assetEvents = new AssetEvents({ pass, catalog, pieces, schedules: settings.schedules });

  const dispatcher = new Dispatcher();
  const workers = new Workers({ pass, hosts, dispatcher, settings });
  const limits = new TaskLimits(pass, dispatcher);
  const routing = new Routing(workers, limits);
  const sideJobs = new SideJobs({ pass, dispatcher, workers });
  const parser = new Parser({ pass, routing, sideJobs });

  const events = new Events(pass);
  const runs = new RunTable({ pass, events, reads });

  const xcoms = new XComs({ pass, pieces });
  const returnValues = new ReturnValues({ pass, pieces, reads: reads.values });
  const items = new Items({ pieces, returnValues });
  const itemKeys = new ItemKeys({ pieces, items, reads: reads.values });

  const outbox = new Outbox({ pass, catalog, routing, sideJobs, reads });
  const alerts = new Alerts({ pass, outbox });

  const transitions = new Transitions({ pass, xcoms, returnValues, assetEvents, alerts });
  const handOvers = new HandOvers({ pass, workers, returnValues, items });
  const orphans = new Orphans({ pass, dispatcher, routing, limits, runs, xcoms, handOvers, logger });
  const waitTimeouts = new WaitTimeouts({ pass, transitions, reads: reads.messages });
  const attempts = new Attempts({
    pass,
    dispatcher,
    workers,
    routing,
    limits,
    runs,
    events,
    xcoms,
    transitions,
    handOvers,
    orphans,
    waitTimeouts,
  });
  const approvals = new Approvals({ pass, parser, xcoms, transitions });
  const childWaits = new ChildWaits({ catalog, watches, runs, items, transitions, reads: reads.tasks });
  const waitInputs = new WaitInputs({ pass, pieces, runs, items, transitions });
  const receives = new Receives({ pass, xcoms, transitions, waitInputs });
  const past = new Past({ catalog, watches, runs, reads });
  const waits = new Waits({
    receives,
    waitInputs,
    pass,
    watches,
    catalog,
    runs,
    transitions,
    waitTimeouts,
    attempts,
    approvals,
    childWaits,
    reads: reads.runs,
  });
  const remapping = new Remapping({ pass, runs, itemKeys });
  const tasks = new TaskLifecycle({
    receives,
    remapping,
    pass,
    watches,
    workers,
    runs,
    events,
    returnValues,
    items,
    transitions,
    attempts,
    orphans,
    waitTimeouts,
    waits,
    childWaits,
    past,
  });

  const queues = new RunQueues({ pass, catalog, runs });
  const loader = new RunLoader({ catalog, runs, tasks, reads: reads.tasks });
  const results = new Results({ pass, pieces, parser, returnValues });
  const sleep = new Sleep({ pass, runs, returnValues, tasks, queues });
  const lifecycle = new RunLifecycle({
    sleep,
    pass,
    watches,
    catalog,
    runs,
    events,
    xcoms,
    returnValues,
    alerts,
    attempts,
    childWaits,
    past,
    tasks,
    queues,
    results,
  });
  const deadlines = new RunDeadlines({ pass, runs, events, alerts, queues, loader, lifecycle, reads: reads.runs });
  const abandoned = new Abandoned({ pass, runs, loader, lifecycle, reads: reads.runs });
  const admission = new Admission({ pass, queues, loader, lifecycle, abandoned, reads: reads.runs });
  const children = new Children({
    pass,
    pieces,
    catalog,
    routing,
    runs,
    items,
    transitions,
    childWaits,
    queues,
    lifecycle,
  });
  const parsing = new ParamsParsing({
    pass,
    pieces,
    catalog,
    parser,
    runs,
    queues,
    loader,
    lifecycle,
    deadlines,
    reads: reads.runs,
  });
  const quarantine = new Quarantine({
    events,
    pass,
    catalog,
    runs,
    outbox,
    attempts,
    tasks,
    loader,
    lifecycle,
    reads: reads.runs,
    logger,
  });
  const keyChecks = new KeyChecks({ pass, catalog, queues, loader, lifecycle, reads: reads.runs });
  const debounce = new Debounce({ pass, runs, queues, loader, lifecycle, reads: reads.runs });
  const triggers = new Triggers({
    debounce,
    pass,
    pieces,
    catalog,
    events,
    queues,
    loader,
    lifecycle,
    reads: reads.runs,
  });
  const deletion = new Deletion({
    pass,
    catalog,
    hosts,
    runs,
    events,
    outbox,
    tasks,
    queues,
    loader,
    lifecycle,
    reads,
  });

  const runRepairs = new RunRepairs({
    queues,
    events,
    pass,
    catalog,
    runs,
    returnValues,
    itemKeys,
    transitions,
    past,
    tasks,
    loader,
    lifecycle,
    quarantine,
  });
  const childRepairs = new ChildRepairs({ pass, watches, runs, childWaits, loader, abandoned, children, runRepairs });
  const repairs = new Repairs({
    pass,
    catalog,
    events,
    loader,
    lifecycle,
    keyChecks,
    runRepairs,
    childRepairs,
    reads: reads.runs,
  });

  const inbox = new Inbox({ pass, catalog, hosts, runs, xcoms, receives, reads: reads.messages });
  const delivery = new Delivery({ pass, parser, runs, xcoms, receives, loader, inbox, reads });
  const childUndos = new ChildUndos({
    pass,
    watches,
    runs,
    transitions,
    childWaits,
    loader,
    lifecycle,
    abandoned,
    runRepairs,
  });
  const versionCheck = new VersionCheck({ pass, pieces, parser, reads: reads.values });
  const autoUpgrades = new AutoUpgrades({ pass, routing, runs, events, attempts, runRepairs, versionCheck });

  const namedSchedules = new NamedSchedules({ pass, catalog, queues, lifecycle, parsing, reads: reads.schedules });
  const scheduleEdits = new ScheduleEdits({ pass, catalog, namedSchedules, reads: reads.schedules });
  const schedules = new Schedules({
    namedSchedules,
    pass,
    catalog,
    assetEvents,
    queues,
    lifecycle,
    parsing,
    reads,
    schedules: settings.schedules,
  });
  const backfillPlanner = new BackfillPlanner({ catalog, reads });
  const backfills = new Backfills({
    pass,
    catalog,
    runs,
    xcoms,
    queues,
    loader,
    lifecycle,
    parsing,
    runRepairs,
    planner: backfillPlanner,
    reads,
  });

  const requests = new Requests({
    pass,
    pieces,
    catalog,
    runs,
    xcoms,
    attempts,
    queues,
    loader,
    lifecycle,
    runRepairs,
    reads,
  });

  return {
    ...{ sleep, keyChecks, inbox, delivery },
    ...{
      pass,
      reads,
      watches,
      catalog,
      registration,
      deploys,
      assetEvents,
      dispatcher,
      workers,
      limits,
      routing,
      sideJobs,
      parser,
    },
    ...{
      events,
      runs,
      outbox,
      orphans,
      attempts,
      approvals,
      childWaits,
      queues,
      loader,
      lifecycle,
      deadlines,
      abandoned,
    },
    ...{ admission, children, parsing, quarantine, triggers, deletion, repairs, schedules, backfills, requests },
    ...{ runRepairs, childRepairs, backfillPlanner, namedSchedules, scheduleEdits },
    ...{ hosts, childUndos, versionCheck, autoUpgrades },
  };
}
