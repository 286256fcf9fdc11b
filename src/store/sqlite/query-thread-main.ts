import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../../../sdk/contract/errors.js";
import type { Value } from "../values.js";
import { Connection, type ResultSet } from "./connection.js";

export type ThreadRequest = { sql: string; args: Value[]; deadline: number } | "close";
export type ThreadReply = ResultSet | { error: string } | "skipped";

export interface ThreadData {
  file: string;
  /** When the running query began; 0 between queries. */
  busySince: BigInt64Array;
  /** Set once the queries that wait here have been given to another thread. */
  abandoned: Int32Array;
}

const { file, busySince, abandoned } = workerData as ThreadData;
const connection = new Connection(file);
connection.exec("PRAGMA query_only = ON");

function answer({ sql, args, deadline }: Exclude<ThreadRequest, "close">): ThreadReply {
  const now = Date.now();
  if (now > deadline || Atomics.load(abandoned, 0)) return "skipped";
  Atomics.store(busySince, 0, BigInt(now));
  try {
    return connection.query(sql, args);
  } catch (error) {
    return { error: messageOf(error) };
  } finally {
    Atomics.store(busySince, 0, 0n);
  }
}

parentPort?.on("message", (request: ThreadRequest) => {
  if (request === "close") {
    connection.close();
    parentPort?.close();
  } else {
    parentPort?.postMessage(answer(request));
  }
});
