import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, until } from "../support/cluster.js";
import type { Random } from "../support/random.js";
import { describeEvent } from "./evidence.js";

const OPTIONS = { heartbeatMs: 1_000, retryForMs: 120_000 };
/** Longer than a worker's lease, so that such a task would still be running when its retry starts. */
const LONG_TASK_MS = 10_000;
const PYTHON_SHARE = 0.1;

/** The services that trigger runs, wait for them, subscribe, and ask why runs wait. */
export async function startCallers(cluster: Cluster, random: Random) {
  const connections = await Promise.all([1, 2].map(() => cluster.addClient(OPTIONS)));
  const clients = connections.map(({ client }) => client);
  await until("the Python DAG", () => clients[0]?.dags.get("python_billing"), 120_000);
  const acknowledged = new Map<string, string>();
  const told = new Map<string, string>();
  const open = new Set<string>();
  const unexplained = new Set<string>();
  const errors: string[] = [];
  let stopped = false;
  const note = (error: unknown) => void (stopped || errors.push(String(error)));

  const subscribers = await Promise.all(
    clients.map(async (client) => {
      const [stream, seen] = [client.events.watch({}), [] as string[]];
      void (async () => {
        for await (const event of stream) seen.push(describeEvent(event.runId, event));
      })().catch(note);
      await stream.ready;
      return seen;
    }),
  );

  const lacksReason = async (id: string) => {
    const run = await clients[0]?.runs.get(id);
    return (run?.state === "QUEUED" || run?.state === "RUNNING") && run.waitingFor.length === 0;
  };
  void (async () => {
    for (; !stopped; await sleep(500)) {
      const ids = [...open];
      for (const id of [...ids.slice(0, 3), ...ids.slice(-3)]) {
        // A run can end between the reading of its state and of its reasons, but not twice.
        if ((await lacksReason(id)) && (await lacksReason(id))) unexplained.add(id);
      }
    }
  })().catch(note);

  const length = () => (random.chance(0.002) ? LONG_TASK_MS : random.chance(0.2) ? random.between(1, 100) : 0);
  return {
    links: connections.flatMap(({ links }) => links),
    seen: { acknowledged, told, unexplained, subscribers },
    /** The acknowledged runs that have not ended. */
    open,
    errors,
    async trigger(idempotencyKey: string) {
      const client = random.pick(clients);
      const params = { prepareMs: length(), chargeMs: length(), stumble: random.chance(0.05) };
      const dagId = random.chance(PYTHON_SHARE) ? "python_billing" : "billing";
      const run = await client.runs.trigger(dagId, { params, idempotencyKey }).catch(note);
      if (!run) return;
      acknowledged.set(idempotencyKey, run.id);
      open.add(run.id);
      client.runs
        .wait(run)
        .then(({ state }) => told.set(run.id, state), note)
        .finally(() => open.delete(run.id));
    },
    stop() {
      stopped = true;
    },
  };
}
