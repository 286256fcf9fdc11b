// The process of a server's own worker. Its token comes by message, so that no task finds it in an environment.
import type { ErrorCode } from "../../sdk/contract/index.js";
import { DEFAULT_GRACE_MS, type WorkerSettings } from "../../sdk/worker/connected-worker.js";
import { FolderWorker } from "./folder-worker.js";
import { WorkerRecord } from "./supervision/worker-record.js";

export type ToSupervised =
  { type: "connect"; settings: WorkerSettings; records: string; credentials: string[] } | { type: "stop" };
export type FromSupervised = { type: "registered" } | { type: "refused"; code: ErrorCode; message: string };

const [id = "", dags] = process.argv.slice(2);
let record: WorkerRecord | undefined;
let groups: number[] = [];

function tell(message: FromSupervised): void {
  process.send?.(message);
}

async function stop(graceMs: number = DEFAULT_GRACE_MS): Promise<void> {
  await worker.stop(graceMs);
  process.exit();
}

// Without its supervisor it stops at once, and the watchdog kills its tasks.
process.on("disconnect", () => process.exit(1));
if (!process.connected) process.exit(1);
process.on("SIGTERM", () => stop());
process.stderr.on("error", () => {});

const worker = new FolderWorker({
  id,
  dags,
  source: "the server's folder",
  notice: (text) => process.stderr.write(text),
  onGroups(latest) {
    groups = latest;
    record?.write([process.pid, ...groups]);
  },
});

process.on("message", (message: ToSupervised) => {
  if (message.type === "stop") return stop();
  record = new WorkerRecord(message.records, id);
  record.write([process.pid, ...groups]);
  const { registered, refused } = worker.connect(message.settings, message.credentials);
  void registered.then(() => tell({ type: "registered" }));
  return refused.then(({ code, message }) => {
    tell({ type: "refused", code, message });
    return stop(0);
  });
});
