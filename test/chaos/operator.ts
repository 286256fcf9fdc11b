import { cpSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import type { Cluster } from "../support/cluster.js";
import type { Random } from "../support/random.js";
import type { Repair } from "./evidence.js";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const DEPLOY_EVERY_MS = [2_000, 8_000] as const;
const PARAMS = { prepareMs: 0, chargeMs: 20, stumble: false };
/** What a caller may be told while servers fail, or when another repair came first. */
const EXPECTED = /UNAVAILABLE|CONFLICT/;

/** A copy of the chaos run's dags folder, to deploy into. */
export function createDagsFolder() {
  const root = mkdtempSync(join(tmpdir(), "dagwire-chaos-"));
  const dags = join(root, "dags");
  cpSync(here("dags"), dags, { recursive: true });
  symlinkSync(here("../../node_modules"), join(root, "node_modules"));
  return {
    dags,
    deploy(release: number) {
      writeFileSync(join(root, "next"), `export const RELEASE = ${release};\n`);
      renameSync(join(root, "next"), join(dags, "release.ts"));
    },
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}

export type DagsFolder = ReturnType<typeof createDagsFolder>;

/** Someone who keeps deploying, rolling back, pinning, repairing and placing orders while the faults strike. */
export async function startOperator(cluster: Cluster, folder: DagsFolder, random: Random, note: (error) => unknown) {
  const { client } = await cluster.addClient({ heartbeatMs: 1_000, retryForMs: 120_000 });
  const changes: string[] = [];
  const repairs: Repair[] = [];
  const messages = new Set<string>();
  const runIds = new Set<string>();
  const tolerate = (error) => void (EXPECTED.test(error.code) || note(error));
  let stopped = false;
  let newest = 1;

  const deploys = {
    deploy: () => folder.deploy(++newest),
    rollback: () => folder.deploy(random.between(1, newest)),
    async pin() {
      await client.dags.pin("billing", 1);
      await sleep(1_000);
      await client.dags.unpin("billing");
    },
  };
  async function deploy() {
    await sleep(random.between(...DEPLOY_EVERY_MS));
    const kind = random.pick(["deploy", "deploy", "rollback", "pin"] as const);
    await deploys[kind]();
    changes.push(kind);
  }

  async function trigger(dagId: string, params: object) {
    const run = await client.runs.trigger(dagId, { params });
    runIds.add(run.id);
    return run;
  }

  async function repair() {
    const run = await trigger("billing", PARAMS);
    await client.runs.wait(run);
    await sleep(random.between(0, 2_000));
    const taskIds = [random.pick(["prepare", "charge", "receipt"])];
    const order = { taskIds, downstream: random.chance(0.5), keepVersion: random.chance(0.5) };
    const { changes: listed, plan } = await client.runs.clear(run, { ...order, dryRun: true });
    const sent: Repair = { runId: run.id, taskIds: listed.map(({ taskId }) => taskId), answer: "none" };
    repairs.push(sent);
    try {
      await client.runs.clear(run, { ...order, plan });
      sent.answer = "done";
      changes.push("repair");
    } catch (error) {
      if (error.code === "CONFLICT") sent.answer = "refused";
      tolerate(error);
    }
    await client.runs.wait(run);
  }

  /** Its message comes before or after the run, and twice. */
  async function order() {
    const orderId = `order-${messages.size}`;
    const payload = { paid: random.chance(0.5), sentAs: orderId };
    const send = async () => {
      await client.messages.send("order", "outcome", { key: orderId, payload, idempotencyKey: orderId });
      messages.add(orderId);
    };
    if (random.chance(0.5)) await send();
    const run = await trigger("order", { orderId });
    await sleep(random.between(0, 300));
    await send();
    await send();
    await client.runs.wait(run);
    changes.push("order");
  }

  async function burst() {
    const dagId = random.pick(["latest", "digest"]);
    const runs = [];
    for (let count = 0; count < 3; count++, await sleep(100)) runs.push(await trigger(dagId, { key: "one" }));
    await Promise.all(runs.map((run) => client.runs.wait(run)));
    changes.push("burst");
  }

  const work = [deploy, repair, order, burst].map(async (step) => {
    while (!stopped) await step().catch(tolerate);
  });
  return {
    changes,
    repairs,
    /** The idempotency keys of the messages that were acknowledged. */
    messages,
    /** The runs that it has made. */
    runIds,
    /** Resolves once those have ended. */
    async stop() {
      stopped = true;
      await Promise.all(work);
    },
  };
}
