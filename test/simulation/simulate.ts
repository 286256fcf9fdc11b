import { toRow } from "#src/store/index.js";
import { Actors } from "./actors.js";
import { Database, emptyStore } from "./database.js";
import { NamedSchedules } from "./named-schedules.js";
import { Server, Worker } from "./nodes.js";
import { Poison } from "./poison.js";
import { RELEASES } from "./releases.js";
import { Services } from "./services.js";
import { Witness } from "./witness.js";
import { type Twist, World } from "./world.js";

const STORM_MS = 20_000;
const LONGEST_FREEZE_MS = 12_000;
/** A repair is confirmed, and a folder reloaded, at most this long after the storm. */
const SLOWEST_ACTOR_MS = 3_100;
const CALM_MS = 300_000;
const TRIGGERS = 5;
const POOL_SLOTS = 2;

const REPAIRS = [
  { action: "CLEAR" },
  { action: "CLEAR", keepVersion: true },
  { action: "CLEAR", onlyFailed: true },
  { action: "CLEAR", part: true },
  { action: "CLEAR", part: true, downstream: true },
  { action: "SUCCESS", part: true },
  { action: "FAILED", part: true },
  { action: "UPGRADE" },
];

/** Two servers and two workers live through twenty seconds of faults, deploys and repairs, then get time to finish. */
export async function simulate(seed: number, twist: Twist = {}) {
  const world = new World(seed, twist);
  const { random } = world;
  const real = await emptyStore();
  const poison = new Poison(world, real);
  const database = new Database(world, real, poison);
  const witness = new Witness(world, real.reads, poison, POOL_SLOTS);
  const codeFrom = random.pick(["service", "folder", "folder", "deploy"] as const);
  let release = RELEASES[0];
  let born = 0;
  const newServer = () => new Server(world, `server${born++}`, database, witness);
  const servers = [newServer(), newServer()];
  const findServer = () => [random.pick(servers), ...servers].find(({ serving }) => serving);
  const newWorker = () => new Worker(world, `worker${born++}`, codeFrom, release, witness, findServer);
  const workers = [newWorker(), newWorker()];
  const actors = new Actors(world, witness, findServer);

  function replace(nodes, create) {
    const index = random.between(0, nodes.length - 1);
    if (!nodes[index].alive) return;
    nodes[index].kill();
    world.after(random.between(0, 4_000), () => nodes.splice(index, 1, create()));
  }

  function withRun(use: (runId: string, dagId: string) => unknown) {
    const [key, runId] = random.pick([...witness.acknowledged]) ?? [];
    if (runId) use(runId, key.split(" ")[0]);
  }

  const faults = {
    "a server is killed": () => replace(servers, newServer),
    "a server freezes": () => random.pick(servers).freeze(random.between(100, LONGEST_FREEZE_MS)),
    "a worker is killed": () => replace(workers, newWorker),
    "a worker freezes": () => random.pick(workers).freeze(random.between(100, LONGEST_FREEZE_MS)),
    "a socket is cut": () => random.pick(workers).connection?.close(),
    "the database goes down": () => database.goDown(random.between(100, 8_000)),
  };
  const repair = () =>
    withRun((runId, dagId) => {
      const { part, ...order } = random.pick(REPAIRS);
      const taskIds = [random.pick(dagId === "diamond" ? ["once", "left", "last"] : ["list", "each"])];
      return actors.repair(runId, part ? { ...order, taskIds } : order);
    });
  const deploy = () => {
    release = random.pick(RELEASES);
    if (codeFrom === "deploy") void actors.deploy(release);
    // Each worker's folder changes in its own time.
    else for (const worker of workers) worker.clock.after(random.between(0, 3_000), () => worker.load(release));
  };
  const repairs = { "a run is cancelled": () => withRun((runId) => actors.cancel(runId)), "a run is repaired": repair };
  const deploys = {
    "a release is deployed": deploy,
    "a DAG is pinned or unpinned": () => actors.pin(random.pick(["diamond", "mapped"]), random.pick([1, 1, 2, null])),
  };
  const poisons = {
    "a run's results cannot be stored": () => withRun((runId) => poison.refuseResultsOf(runId)),
    "a run's rows are spoilt": () => withRun((runId) => poison.spoil(runId).then(faults["a server is killed"])),
    "a DAG's scheduled runs cannot be stored": () => poison.refuseScheduledRuns("ticking"),
  };
  const plan = (count: number, happenings: Record<string, () => unknown>) => {
    for (let planned = 0; planned < count; planned++) {
      const [name, inject] = random.pick(Object.entries(happenings));
      world.after(random.between(0, STORM_MS - 1), () => world.fault(1, name) && inject());
    }
  };
  plan(random.between(2, 8), faults);
  plan(random.between(0, 2), repairs);
  plan(random.between(0, 2), { "a run is repaired": repair });
  plan(codeFrom === "service" ? 0 : random.between(0, 4), deploys);
  plan(Number(random.chance(0.3) && !twist.poisonsFreshRun), poisons);
  world.after(STORM_MS, () => {
    world.stormy = false;
  });

  void actors.insist((scheduler, caller) => scheduler.setPool({ name: "narrow", slots: POOL_SLOTS }, caller));
  if (codeFrom === "deploy") void actors.deploy(release);
  for (let index = 0; index < TRIGGERS; index++) {
    const dagId = random.pick(["diamond", "mapped"]);
    world.after(random.between(0, STORM_MS), () => actors.trigger(dagId, `${dagId} ${index}`));
  }
  const services = new Services(world, actors, real.reads);
  services.plan(STORM_MS);
  const schedules = new NamedSchedules(world, actors, real.reads);
  schedules.plan(STORM_MS);
  void actors.subscribe();

  // The calm lasts until the last frozen process has thawed and every run has ended or been set aside.
  const began = world.now;
  let checkAt = began + STORM_MS + SLOWEST_ACTOR_MS;
  let finished = false;
  let unfinished = [];
  while (world.broken.length === 0 && !finished && world.now < began + CALM_MS) {
    await world.step();
    if (twist.poisonsFreshRun && !poison.given) poisons["a run's results cannot be stored"]();
    const leader = servers.find(({ serving }) => serving);
    if (!leader) continue;
    witness.checkReasons(leader.scheduler);
    if (world.now < checkAt) continue;
    checkAt = world.now + 2_000;
    if ([...servers, ...workers].some(({ alive, frozen }) => frozen || !alive)) continue;
    const answered = witness.acknowledged.size === TRIGGERS && services.unanswered + schedules.unanswered === 0;
    unfinished = await witness.unfinishedRuns();
    finished = answered && unfinished.length === 0 && !(await schedules.haveRunsToMake());
  }
  if (world.broken.length === 0) {
    const reasons = await Promise.all(unfinished.map((run) => findServer()?.scheduler.whyRunWaits(toRow("run", run))));
    world.require(finished, `runs are stuck: ${JSON.stringify(reasons)}`);
    // A late result can make the server reload, and the subscriber then needs a moment to come back.
    for (let seen = 0; seen < world.trace.length && world.now < began + CALM_MS + 10_000; ) {
      seen = world.trace.length;
      for (const until = world.now + 1_000; world.now < until; ) await world.step();
    }
    await witness.checkHistory(findServer()?.scheduler);
    await services.check();
    await schedules.check();
  }
  const outcome = { broken: [...new Set(world.broken)], trace: [...world.trace] };
  for (const node of [...servers, ...workers]) node.kill();
  await world.settle();
  return outcome;
}
