import type { Logger, Scheduler } from "../../scheduler/types.js";

/** Where the OpenTelemetry API keeps an application's providers. Looking there spares loading it. */
const API_GLOBAL = Symbol.for("opentelemetry.js.api.1");

/** Traces runs if there is somewhere to send spans, and otherwise loads nothing. Returns the function that stops. */
export async function startTracing(scheduler: Scheduler, logger: Logger): Promise<() => Promise<void>> {
  const { env } = process;
  const embedded = (globalThis as { [API_GLOBAL]?: { trace?: unknown } })[API_GLOBAL]?.trace !== undefined;
  const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT;
  const disabled = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
  if (!embedded && (!endpoint || disabled)) return async () => {};

  const otlp = embedded ? undefined : (await import("./otlp.js")).startOtlp(logger);
  const { RunSpans } = await import("./run-spans.js");
  const spans = new RunSpans(otlp?.provider);
  scheduler.onCommit((commit) => spans.record(commit));
  scheduler.onLeadership(() => spans.interrupt());
  return async () => {
    spans.interrupt();
    await otlp?.stop();
  };
}
