import { hashesIn } from "#sdk/contract/index.js";
import { openStore, unpackEvents } from "#src/store/index.js";

export const describeEvent = (runId: string, { type, taskId, attempt, state, at }) =>
  `${runId} ${type} ${taskId} ${attempt} ${state} ${+new Date(at)}`;

/** By version: the release that its stored code says it is. */
async function readReleases(db) {
  const pieces = new Map((await db.piece.findMany()).map(({ hash, text }) => [hash, text]));
  const textOf = (value: string) =>
    hashesIn(value)
      .map((hash) => pieces.get(hash))
      .join("");
  const releases = new Map<number, string | undefined>();
  for (const { key, files, manifest } of await db.dagVersion.findMany()) {
    if (JSON.parse(manifest).id === "python_billing") continue;
    const { content } = JSON.parse(textOf(files)).files.find(({ path }) => path === "release.ts");
    releases.set(key, /= (\d+);/.exec(Buffer.from(textOf(content), "base64").toString())?.[1]);
  }
  return releases;
}

/** Reads the tables directly, so that the API is not checked against itself. */
export async function readHistory(options: Parameters<typeof openStore>[0]) {
  const store = await openStore(options);
  try {
    const db = store.reads;
    const events = (await db.eventGroup.findMany())
      .flatMap(({ runId, events }) => unpackEvents(events).map((event) => ({ runId, ...event })))
      .sort((a, b) => a.seq - b.seq);
    const [runs, tasks, attempts] = [
      await db.run.findMany(),
      await db.taskInstance.findMany(),
      await db.attempt.findMany(),
    ];
    const [messages, received] = [
      await db.message.findMany(),
      await db.xCom.findMany({ where: { taskId: "outcome" } }),
    ];
    return { events, runs, tasks, attempts, messages, received, releases: await readReleases(db) };
  } finally {
    await store.close();
  }
}

export type History = Awaited<ReturnType<typeof readHistory>>;

/** A clear of an ended run that was previewed and then confirmed. */
export interface Repair {
  runId: string;
  /** What the preview listed. */
  taskIds: string[];
  answer: "done" | "refused" | "none";
}

export interface Evidence extends History {
  repairs: Repair[];
  /** The idempotency keys of the messages that were acknowledged. */
  sent: Set<string>;
  /** The run that each idempotency key was acknowledged with. */
  acknowledged: Map<string, string>;
  /** The final state that each waiting caller was told. */
  told: Map<string, string>;
  /** The runs that were seen unfinished with no reason. */
  unexplained: Set<string>;
  /** What the tasks recorded. */
  effects: string[];
  /** What each subscriber received. */
  subscribers: string[][];
}
