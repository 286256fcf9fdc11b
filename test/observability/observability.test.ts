import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { trace } from "@opentelemetry/api";
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { dag } from "dagwire";
import { bash } from "dagwire/operators";
import { expect, onTestFinished, test, vi } from "vitest";
import { createLogger } from "#src/server/observability/logger.js";
import { createToken, type Message, metric, PATIENT, quick, serve } from "../server/support.js";

const flaky = dag("flaky", {}, (d) => {
  d.task("twice", {
    retries: 1,
    retryDelay: "1ms",
    run(_, { attempt }) {
      if (attempt === 1) throw new Error("Not yet");
    },
  });
});

test("metrics count what has happened and what waits", async () => {
  const { server, client } = await serve({ dags: [flaky, quick] });
  await client.runs.wait(await client.runs.trigger(flaky));
  await client.runs.trigger(quick, { runAfter: "2999-01-01" });
  await client.events.watch({}).ready;
  const expected = {
    'dagwire_run_transitions_total{state="SUCCESS"}': 1,
    'dagwire_task_transitions_total{state="UP_FOR_RETRY"}': 1,
    'dagwire_workers{state="ACTIVE"}': 1,
    dagwire_scheduling_delay_seconds_count: 2,
    dagwire_queued_runs: 1,
    dagwire_active_runs: 0,
    dagwire_queue_depth: 0,
    dagwire_subscriptions: 1,
  };
  for (const [series, value] of Object.entries(expected)) expect(await metric(server, series), series).toBe(value);
  expect(await metric(server, "dagwire_commit_duration_seconds_sum")).toBeGreaterThan(0);
});

test("ready tasks that no worker takes show as queue depth", async () => {
  const { server, client } = await serve();
  await client.dags.register(dag("stuck", {}, (d) => void d.task("echo", { run: bash("true") })));
  await client.runs.triggerMany("stuck", [{}, {}]);
  await expect.poll(() => metric(server, "dagwire_queue_depth"), PATIENT).toBe(2);
});

test("a token that is limited to some DAGs may not read the metrics", async () => {
  const { server } = await serve();
  const { secret } = await createToken(server, { role: "VIEWER", dagIds: ["quick"] });
  const response = await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${secret}` } });
  expect(response.status).toBe(403);
});

test("a collector receives a run and its attempts inside the caller's trace", async () => {
  const spans: Message[] = [];
  const collector = createServer(async (request, response) => {
    const { resourceSpans } = (await json(request)) as Message;
    spans.push(...resourceSpans[0].scopeSpans[0].spans);
    response.end("{}");
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void collector.close());
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", `http://127.0.0.1:${(collector.address() as AddressInfo).port}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  const { server, client } = await serve({ dags: [flaky] });
  const [traceId, spanId] = ["4b".repeat(16), "7a".repeat(8)];
  const response = await fetch(`${server.url}/graphql`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${server.token}`,
      "content-type": "application/json",
      traceparent: `00-${traceId}-${spanId}-01`,
    },
    body: JSON.stringify({ query: 'mutation { runTrigger(dagId: "flaky") { run { id } } }' }),
  });
  await client.runs.wait(((await response.json()) as Message).data.runTrigger.run.id);
  await server.stop();

  const attempt = { name: "task twice", traceId, parentSpanId: spans[2]?.spanId };
  expect(spans).toMatchObject([
    { ...attempt, status: { code: 2 } },
    { ...attempt, status: { code: 0 } },
    { name: "run flaky", traceId, parentSpanId: spanId },
  ]);
});

test("an embedding application's provider receives the spans", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
  onTestFinished(() => trace.disable());
  const { client } = await serve({ dags: [quick] });
  await client.runs.wait(await client.runs.trigger(quick));
  expect(exporter.getFinishedSpans().map(({ name }) => name)).toEqual(["task only", "run quick"]);
});

test("the log is JSON, and leaves out what a driver attaches to its errors", () => {
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  const logger = createLogger("warn");
  logger.info({}, "Not shown");
  logger.error({ err: Object.assign(new Error("Lost"), { client: { password: "made-up" } }) }, "Shown");
  const lines = write.mock.calls.map(([line]) => String(line));
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { level: "error", msg: "Shown", err: { message: "Lost" } },
  ]);
  expect(lines[0]).not.toContain("made-up");
});
