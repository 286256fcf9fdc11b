// The DAGs of a simulation, in the releases that it deploys.
import { createHash } from "node:crypto";
import { dag } from "dagwire";
import { z } from "zod";

/** How long an order waits for its message. */
export const PATIENCE_MS = 6_000;

const run = () => [1];
const params = z.object({ key: z.string() });
const retried = { retries: 2, retryDelay: "1s" } as const;

/** The second release changes only code. The third also adds a task. */
function dagsOf(release: number) {
  const ticks = { startDate: "2030-01-01T00:00:00Z", endDate: "2030-01-01T00:00:15Z", catchup: true };
  return [
    dag("diamond", { maxActiveRuns: 3 }, (d) => {
      const once = d.task("once", { run });
      const sides = ["left", "right"].map((id) => d.task(id, { inputs: { once }, ...retried, pool: "narrow", run }));
      if (release === 3) d.task("added", { inputs: { once }, run });
      return d.task("last", { inputs: { sides }, triggerRule: "all_done", run });
    }),
    dag("mapped", { maxActiveRuns: 2 }, (d) => {
      const list = d.task("list", { retries: 3, retryDelay: "0s", run });
      return d.task("each", { expand: { item: list }, pool: "narrow", run });
    }),
    dag(
      "order",
      { params },
      (d) => void d.receive("paid", { key: "key", messages: { paid: z.string() }, timeout: `${PATIENCE_MS}ms` }),
    ),
    dag("replacing", { params, concurrency: { key: "key", limit: 1, onLimit: "cancelOldest" } }, (d) =>
      d.task("alone", { run }),
    ),
    dag("debounced", { params, debounce: { key: "key", period: "3s" } }, (d) => d.task("settled", { run })),
    dag("saga", { params }, (d) => {
      const undoable = { run, undo: run, retries: 3, retryDelay: "0s" } as const;
      d.task("ship", { after: d.task("charge", { after: d.task("reserve", undoable), ...undoable }), run });
    }),
    dag("customer", { params, maxActiveRuns: 2, concurrency: { key: "key", limit: 1 } }, (d) =>
      d.task("sync", { run }),
    ),
    dag("ticking", { schedule: { every: "5s" }, ...ticks }, (d) => void d.task("tick", { run })),
  ];
}

const digestOf = (release: number, dagId: string) => createHash("md5").update(`${release} ${dagId}`).digest("hex");

/** What a dags folder holds. Its one file for each DAG has nothing in it but the digest of the code. */
export const RELEASES = [1, 2, 3].map((release) =>
  dagsOf(release).map(({ id, manifest }) => ({ manifest, builtAt: 0, file: `${id}.ts`, code: digestOf(release, id) })),
);

export type Release = (typeof RELEASES)[number];

/** What a service hosts, whose code is not stored. */
export const HOSTED = dagsOf(1).map(({ manifest }) => ({ manifest, builtAt: 0 }));

export function specOf(dagId: string, taskId: string) {
  const { tasks } = RELEASES[2].find(({ manifest }) => manifest.id === dagId).manifest;
  return tasks.find(({ id }) => id === taskId.replace(/\.undo$/, ""));
}

export async function upload(digests: string[], put: (text: string) => Promise<string>) {
  const codes = {};
  for (const digest of digests) codes[digest] = { files: `@[["${await put(digest)}",0,${digest.length}]]`, pieces: [] };
  return codes;
}
