import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders, type RequestListener, type ServerResponse } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { dag } from "dagwire";
import type { Operator } from "dagwire/operators";
import { type RunDagOptions, runDag } from "dagwire/testing";
import { onTestFinished } from "vitest";

/** Runs an operator as a DAG's only task, and reports on that task. */
export async function runOperator(run: Operator, options: RunDagOptions = {}, taskOptions: object = {}) {
  const only = dag("only", {}, (d) => {
    d.task("it", { ...taskOptions, run });
  });
  const { tasks } = await runDag(only, { logicalDate: "2024-02-28", ...options });
  return tasks.it as NonNullable<typeof tasks.it>;
}

/** A folder with these files, for the length of the test. */
export function folderWith(files: Record<string, string> = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "dagwire-operators-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return { folder, file: join(folder, "dag.ts") };
}

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** An HTTP server on loopback, for the length of the test. With `tls`, it speaks HTTPS. */
export async function serve(
  respond: (response: ServerResponse, request: Received, count: number) => unknown,
  tls?: ServerOptions,
) {
  const requests: Received[] = [];
  const listener: RequestListener = async (request, response) => {
    const received = {
      method: request.method ?? "",
      url: request.url ?? "",
      headers: request.headers,
      body: await text(request),
    };
    respond(response, received, requests.push(received));
  };
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, server };
}
