import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer, request as relay } from "node:https";
import { createClient } from "dagwire";
import { kubernetesPod } from "dagwire/operators";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connectionChecks } from "#src/operators/services/checks.js";
import { startTestServer } from "../../support/server.js";
import { type AttemptOptions, attempt } from "../support/attempt.js";
import { CLI, dagsFolder } from "../support/dags.js";
import { listen, Programs } from "../support/programs.js";
import { startCluster, type TestCluster } from "./cluster.js";
import { startNode } from "./node.js";

const programs = new Programs();
let cluster: TestCluster;
let node: Awaited<ReturnType<typeof startNode>>;
beforeAll(async () => {
  cluster = await startCluster(programs);
  node = await startNode(programs, cluster);
});
afterAll(() => programs.stop());

/** Starts an attempt. Its outcome is the result, or the error. */
function launch(options: object = {}, given: AttemptOptions = {}) {
  const identity = { runId: crypto.randomUUID(), checkpoint: {}, ...given };
  const task = attempt(cluster.connection, identity);
  return {
    ...task,
    ...identity,
    outcome: task.run(kubernetesPod({ image: "report:1", ...options })).catch((error) => error),
    retry: (changes: AttemptOptions = {}) =>
      launch(options, { ...identity, attempt: (given.attempt ?? 1) + 1, ...changes }),
  };
}

async function running(task: { runId: string }) {
  const container = await node.take(task.runId);
  await container.start();
  return container;
}

const isBeingDeleted = async (runId: string) =>
  (await node.podsOf(runId)).map(({ metadata }) => Boolean(metadata.deletionTimestamp));

describe("kubernetesPod", () => {
  test("runs a pod, streams its log, returns its result and deletes it", async () => {
    const task = launch({
      image: "report:{{ ds_nodash }}",
      args: ["--day", "{{ ds }}"],
      env: { DAY: "{{ ds }}", TOKEN: { secret: "api", key: "token" } },
      resources: { limits: { memory: "1Gi" } },
      labels: { team: "billing" },
      container: { imagePullPolicy: "Always" },
      spec: { nodeSelector: { pool: "batch" } },
    });
    const container = await running(task);
    expect(container.pod).toMatchObject({
      metadata: { labels: { team: "billing" } },
      spec: { restartPolicy: "Never", nodeSelector: { pool: "batch" } },
    });
    expect(container.pod.spec.containers).toMatchObject([
      {
        image: "report:20210304",
        imagePullPolicy: "Always",
        args: ["--day", "2021-03-04"],
        env: [
          { name: "DAY", value: "2021-03-04" },
          { name: "TOKEN", valueFrom: { secretKeyRef: { name: "api", key: "token" } } },
        ],
        resources: { limits: { memory: "1Gi" } },
      },
    ]);
    container.print("working é\n");
    await expect.poll(task.log).toContain("\nworking é\n");
    container.print("last words\n");
    await container.exit(0, { message: '{"rows": 3}\n' });
    expect(await task.outcome).toEqual({ rows: 3 });
    expect(task.log()).toContain("working é\nlast words\n");
    expect(await node.podsOf(task.runId)).toEqual([]);
    // The worker may have died before it reported the result.
    expect(await task.retry().outcome).toEqual({ rows: 3 });
  });

  test("interpolated values stay text for the node and for the shell", async () => {
    const name = `$(TOKEN) $$ '"; echo injected`;
    const task = launch(
      { command: ["/bin/sh", "-ec"], args: ["printf %s {{ params.name }}"], env: { NAME: "{{ params.name }}" } },
      { params: { name } },
    );
    const container = await running(task);
    const [{ args, env }] = container.pod.spec.containers;
    const expand = (text: string) => text.replace(/\$\$|\$\(TOKEN\)/g, (found) => (found === "$$" ? "$" : "leaked"));
    expect(expand(env[0].value)).toBe(name);
    expect(execFileSync("/bin/sh", ["-ec", expand(args[0])], { encoding: "utf8" })).toBe(name);
    await container.exit(0);
    expect(await task.outcome).toBeNull();
    expect((await launch({ command: ["python3", "-c", "print('{{ ds }}')"] }).outcome).message).toContain(
      "cannot be kept as text",
    );
  });

  test("a log that breaks off is resumed with no gap and no repeat, even across a restart of the API server", async () => {
    const task = launch();
    const container = await running(task);
    const at = "2021-03-04T00:00:01.500000000Z";
    container.print("one\n", "2021-03-04T00:00:01.25Z");
    container.print("two\n", at);
    await expect.poll(task.log).toContain("two");
    container.hangUp();
    container.print("three\n", at);
    await expect.poll(task.log).toContain("three");
    await cluster.restartApi();
    container.print("four\n");
    await container.exit(0);
    expect(await task.outcome).toBeNull();
    expect(task.log().match(/^(one|two|three|four)$/gm)).toEqual(["one", "two", "three", "four"]);
  });

  test.each([
    [{}, 137, { reason: "OOMKilled" }, { message: expect.stringContaining("exited with code 137: OOMKilled") }, 0],
    [{ keepPod: "on_failure" }, 1, {}, { name: "Error" }, 1],
    [{ skipOnExitCode: 99 }, 99, {}, { name: "SkipTask" }, 0],
    [{}, 0, { message: "1".repeat(4096) }, { name: "FailTask", message: expect.stringContaining("too long") }, 0],
  ])("with %j, exit code %d", async (options, code, details, error, kept) => {
    const task = launch(options);
    await (await running(task)).exit(code, details);
    expect(await task.outcome).toMatchObject(error);
    expect(await node.podsOf(task.runId)).toHaveLength(kept);
  });

  const preempted = { conditions: [{ type: "DisruptionTarget", status: "True", reason: "PreemptionByScheduler" }] };
  test.each([
    ["Evicted", 0, {}, { phase: "Failed", reason: "Evicted" }],
    ["DeadlineExceeded", 0, {}, { phase: "Failed", reason: "DeadlineExceeded" }],
    ["PreemptionByScheduler", 0, {}, preempted],
    ["PreemptionByScheduler", 143, {}, preempted],
    ["OOMKilled", 0, { reason: "OOMKilled" }, {}],
  ])("a pod that the cluster stopped fails: %s, with exit code %d", async (reason, code, details, status) => {
    const task = launch({ skipOnExitCode: 143 });
    await (await running(task)).exit(code, details, status);
    expect(await task.outcome).toMatchObject({ name: "Error", message: expect.stringContaining(reason) });
  });

  test("so does one that exits with 0 because it is deleted", async () => {
    const task = launch();
    const container = await running(task);
    const { name, namespace } = container.pod.metadata;
    await cluster.core.deleteNamespacedPod({ name, namespace });
    await container.exit(0);
    expect((await task.outcome).message).toContain("failed: it was deleted");
  });

  test("the container's exit is not taken for the outcome before the pod has one", async () => {
    const task = launch();
    const container = await node.take(task.runId);
    await container.exit(0, {}, { phase: "Running" });
    await expect.poll(task.log).toContain("The pod is Running");
    await container.exit(0, {}, { phase: "Failed", reason: "Evicted" });
    expect((await task.outcome).message).toContain("Evicted");
  });

  test("a creation that loses the race for a quota is repeated", async () => {
    let refusals = 2;
    const { host, password, extra } = cluster.connection;
    const front = createServer(cluster.tls, (request, response) => {
      if (request.method === "POST" && refusals-- > 0) {
        const conflict = {
          kind: "Status",
          reason: "Conflict",
          message: "Operation cannot be fulfilled on resourcequotas",
        };
        return response.writeHead(409, { "content-type": "application/json" }).end(JSON.stringify(conflict));
      }
      const options = { method: request.method, headers: request.headers, ca: cluster.tls.cert, agent: false };
      const onward = relay(host + request.url, options, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      request.pipe(onward.on("error", () => response.destroy()));
    });
    programs.onStop(() => front.close().closeAllConnections());
    const runId = crypto.randomUUID();
    const connection = { type: "kubernetes", host: `https://127.0.0.1:${await listen(front)}`, password, extra };
    const outcome = attempt(connection, { runId }).run(kubernetesPod({ image: "report:1" }));
    await Promise.race([outcome, running({ runId }).then((container) => container.exit(0, { message: "1" }))]);
    expect(await outcome).toBe(1);
  });

  test("a clean-up deletes a lost attempt's pod, ends once it is gone, and starts none", async () => {
    const lost = launch({ keepPod: "always" });
    const { pod } = await running(lost);
    let ended = false;
    const cleanUp = lost.retry({ attempt: 1, cleanUp: true }).outcome.finally(() => (ended = true));
    await expect.poll(() => isBeingDeleted(lost.runId)).toEqual([true]);
    expect(ended).toBe(false);
    await cluster.remove(pod);
    expect(await cleanUp).toBeUndefined();
    await lost.outcome;
    expect(await lost.retry({ checkpoint: {}, cleanUp: true }).outcome).toBeUndefined();
    expect(await node.podsOf(lost.runId)).toEqual([]);
  });

  test("a pod that does not start is given up, with the reason", async () => {
    const task = launch({ startupTimeout: "5s" });
    await (await node.take(task.runId)).wait("ImagePullBackOff");
    expect((await task.outcome).message).toMatch(/startupTimeout.*ImagePullBackOff/);
    expect(await isBeingDeleted(task.runId)).toEqual([true]);
  });

  test("a pod that vanishes fails the task", async () => {
    const task = launch();
    await cluster.remove((await running(task)).pod);
    expect((await task.outcome).message).toContain("was deleted before it finished");
  });

  test("cancelling deletes the pod, and the retry waits until it is gone", async () => {
    const task = launch({ keepPod: "always" });
    const { pod } = await running(task);
    task.cancel();
    expect(await task.outcome).toBeInstanceOf(Error);
    const retry = task.retry();
    await expect.poll(retry.log).toContain("Waiting for the earlier pod");
    expect(await isBeingDeleted(task.runId)).toEqual([true]);
    await cluster.remove(pod);
    await (await running(retry)).exit(0, { message: "2" });
    expect(await retry.outcome).toBe(2);
  });

  test("the retry of a lost attempt adopts its pod, which the lost attempt then leaves alone", async () => {
    const lost = launch();
    const container = await running(lost);
    const retry = lost.retry();
    await expect.poll(retry.log).toContain("The pod is Running");
    lost.cancel();
    await lost.outcome;
    expect(await isBeingDeleted(lost.runId)).toEqual([false]);
    await container.exit(0, { message: "1" });
    expect(await retry.outcome).toBe(1);
  });

  test("a long id in the result keeps its digits", async () => {
    const task = launch({});
    await (await running(task)).exit(0, { message: '{"id": 1234567890123456789}' });
    expect(await task.outcome).toEqual({ id: "1234567890123456789" });
  });

  test("a cleared task runs again instead of taking an old pod's result", async () => {
    const task = launch({ keepPod: "always" });
    await (await running(task)).exit(0, { message: "1" });
    await task.outcome;
    const again = task.retry({ checkpoint: {} });
    await (await running(again)).exit(0, { message: "2" });
    expect(await again.outcome).toBe(2);
  });

  test.each([
    [{ resources: { limits: { memory: "lots" } } }, /400.*quantities must match/],
    [{ namespace: "dagwire" }, /403.*cannot list/],
    [{ spec: { hostPID: true } }, /403.*PodSecurity/],
    [{ spec: { nodeSelecter: {} } }, /nodeSelecter/],
  ])("the refusal of %j is passed on", async (options, message) => {
    expect((await launch(options).outcome).message).toMatch(message);
  });
});

/** A server, and a way to start workers that host the DAG `pod`, whose one task runs `operator`. */
async function startServer(operator: string, taskOptions: object = {}) {
  const server = await startTestServer({ workerLease: "5s" });
  onTestFinished(() => server.stop());
  const client = createClient({ url: server.url, token: server.token });
  onTestFinished(() => client.close());
  const dags = dagsFolder(programs, "pod", operator, taskOptions);
  const { type, ...connection } = cluster.connection;
  const env = {
    DAGWIRE_URL: server.url,
    DAGWIRE_TOKEN: server.token,
    DAGWIRE_CONN_KUBERNETES_DEFAULT: JSON.stringify({ conn_type: type, ...connection }),
  };
  async function startWorker() {
    const args = [CLI, "worker", "--dags", dags];
    const worker = await programs.start(process.execPath, args, () => client.dags.get("pod"), { env });
    onTestFinished(async () => void (await worker.stop()));
    return worker;
  }
  return { client, startWorker };
}

test("a secret reaches the container whole, through a Secret that the pod owns", async () => {
  const words = 'args: ["--day={{ ds }}", "--password={{ conn.shop.password }}"]';
  const env = 'env: { USER: "{{ conn.shop.login }}", PASSWORD: "{{ conn.shop.password }}" }';
  const { client, startWorker } = await startServer(`kubernetesPod({ image: "report:1", ${words}, ${env} })`);
  await client.connections.set("shop", { type: "postgres", login: "reader", password: "hush-$(USER)" });
  await startWorker();
  const run = await client.runs.trigger("pod", { logicalDate: "2021-03-04" });
  const container = await running({ runId: run.id });
  const { metadata, spec } = container.pod;
  expect(JSON.stringify(container.pod)).not.toContain("hush");

  const read = (name: string) => cluster.core.readNamespacedSecret({ namespace: metadata.namespace, name });
  await expect
    .poll(async () => (await read(metadata.name)).metadata.ownerReferences)
    .toMatchObject([{ uid: metadata.uid }]);
  // As a node does it: each variable may name those before it.
  const variables: Record<string, string> = {};
  const expand = (text: string) => text.replace(/\$\((\w+)\)/g, (found, name) => variables[name] ?? found);
  for (const { name, value, valueFrom } of spec.containers[0].env) {
    const from = valueFrom?.secretKeyRef;
    variables[name] = from ? atob((await read(from.name)).data[from.key]) : expand(value);
  }
  expect(variables).toMatchObject({ USER: "reader", PASSWORD: "hush-$(USER)" });
  expect(spec.containers[0].args.map(expand)).toEqual(["--day=2021-03-04", "--password=hush-$(USER)"]);
  await container.exit(0);
  expect((await client.runs.wait(run)).state).toBe("SUCCESS");
});

test("with no retry left, another worker deletes a killed worker's pod before the next one starts", async () => {
  const { client, startWorker } = await startServer('kubernetesPod({ image: "report:1" })', { pool: "single" });
  await client.pools.set("single", { slots: 1 });
  const first = await startWorker();
  const lost = await client.runs.trigger("pod");
  const { pod } = await running({ runId: lost.id });
  const next = await client.runs.trigger("pod");
  await first.stop("SIGKILL");
  await startWorker();
  await expect.poll(() => isBeingDeleted(lost.id)).toEqual([true]);
  expect(await client.pools.list()).toContainEqual(expect.objectContaining({ name: "single", used: 1, waiting: 1 }));
  expect(await node.podsOf(next.id)).toEqual([]);

  await cluster.remove(pod);
  await (await running({ runId: next.id })).exit(0);
  expect([(await client.runs.wait(lost)).state, (await client.runs.wait(next)).state]).toEqual(["FAILED", "SUCCESS"]);
});

test("after a worker is killed, the retry on another worker re-attaches to the pod", async () => {
  const { client, startWorker } = await startServer('kubernetesPod({ image: "report:1" })', {
    retries: 1,
    retryDelay: "0s",
  });
  const first = await startWorker();
  const run = await client.runs.trigger("pod");
  const container = await running({ runId: run.id });
  await first.stop("SIGKILL");
  await startWorker();
  const pods = async () =>
    (await node.podsOf(run.id)).map(({ metadata }) => [metadata.uid, metadata.labels["dagwire/attempt"]]);
  await expect.poll(pods).toEqual([[container.pod.metadata.uid, "2"]]);
  await container.exit(0, { message: "42" });
  expect(await client.runs.wait(run)).toMatchObject({ state: "SUCCESS", result: { value: 42 } });
});

test("the connection test covers each way to name a cluster", async () => {
  const check = (settings: object) =>
    attempt({ type: "kubernetes", ...settings }).call((context) => connectionChecks.kubernetes(context, "service"));
  await check(cluster.connection);
  await check({ extra: { kube_config_path: cluster.kubeconfig } });
  await check({ extra: { kube_config: readFileSync(cluster.kubeconfig, "utf8") } });
  await expect(check({ ...cluster.connection, password: "wrong" })).rejects.toThrow("401");
  await expect(check({ ...cluster.connection, extra: {} })).rejects.toThrow("self-signed certificate");
  await expect(check({})).rejects.toThrow("needs a host");
});
