import { setTimeout as sleep } from "node:timers/promises";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from "@opentelemetry/sdk-trace-base";
import type { Logger } from "../../scheduler/types.js";

/** How long a stop waits for the collector to take the last spans. */
const LAST_EXPORT_MS = 2_000;

/** Logs the first failure of each kind, and the recovery, so that an outage does not flood the log. */
function logFailures(exporter: SpanExporter, logger: Logger): SpanExporter {
  let problem: string | undefined;
  return {
    export(spans, done) {
      exporter.export(spans, (result) => {
        const { error } = result;
        const latest = error && `${(error as { code?: unknown }).code ?? ""} ${error.message}`.trim();
        if (latest !== problem) {
          if (error) logger.warn({ reason: latest }, "Traces cannot be sent to the OTLP collector, and are being lost");
          else logger.warn({}, "Traces reach the OTLP collector again");
        }
        problem = latest;
        done(result);
      });
    },
    shutdown: () => exporter.shutdown(),
  };
}

/** The standard `OTEL_*` variables configure the endpoint, its headers, the sampler and the resource. */
export function startOtlp(logger: Logger): { provider: BasicTracerProvider; stop(): Promise<void> } {
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "dagwire" }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(logFailures(new OTLPTraceExporter(), logger))],
  });
  return {
    provider,
    async stop() {
      // A failure has been logged by the time that this rejects.
      const flushed = provider.shutdown().catch(() => {});
      const late = await Promise.race([flushed, sleep(LAST_EXPORT_MS, true, { ref: false })]);
      if (late) logger.warn({}, "The OTLP collector has not taken the last traces, and the server stops without it");
    },
  };
}
