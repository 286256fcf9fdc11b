// What a worker and its child processes say to each other on descriptor 3. Each message follows its length.
import type { ErrorCode, Json, Manifest, Outcome, Progress, TaskRequest } from "../../sdk/contract/index.js";
import { fromWire, toWire } from "../../sdk/contract/wire.js";
import type { AttemptDetails, Job, StopReason } from "../../sdk/worker/executor.js";
import type { CodeCopy } from "./code/cache.js";
import type { UsedFile } from "./code/capture.js";
import type { Stamps } from "./loading/stamps.js";

export const CHANNEL_FD = 3;

/** The code that a task runs. */
export interface DagSource extends CodeCopy {
  /** The dags folder or, on a worker that has none, its working directory. Paths that mean data start there. */
  liveFolder: string;
  /** The cache of compiled modules. */
  compiled: string;
}

export interface FoundDag {
  manifest: Manifest;
  builtAt: number;
  /** The module that exported it first, which tells a DAG that is exported again from a second one with its id. */
  origin: string;
  /** False for a sub-DAG that comes only with its parent. */
  exported: boolean;
}

export type Inspection = { stamps: Stamps } & (
  | { error: string; hangs?: boolean }
  | { dags: FoundDag[]; entry: string; files: UsedFile[] }
);

/** Tasks share a process only with their own sort, so that no function can hold up the built-in operators. */
export type Sharing = "operators" | "functions";

export type ToChild =
  | { type: "inspect"; path: string; folder: string; compiled: string }
  /** `source` comes with the first job of each digest. */
  | { type: "run"; id: number; job: Omit<Job, "code">; sharing?: Sharing; digest?: string; source?: DagSource }
  /** Answered with `ready`. */
  | { type: "load"; source: DagSource }
  | { type: "abort"; id: number; reason: StopReason }
  | { type: "reply"; id: number; value?: Json; error?: { code: ErrorCode; message: string } };

/** What a running attempt says to its worker. */
export type AttemptSays =
  /** What it prints, if it shares its process. */
  | { type: "output"; text: string }
  | { type: "mask"; secret: string }
  | { type: "describe"; details: AttemptDetails }
  | { type: "progress"; progress: Progress }
  | { type: "request"; id: number; request: TaskRequest }
  | { type: "emit"; value: string };

export type FromAttempt =
  | AttemptSays
  /** The code has been loaded, and the job starts. */
  | { type: "loaded" }
  /** It has not started, and cannot share a process. */
  | { type: "declined" }
  /** To be removed when the attempt has ended. */
  | { type: "scratch"; folder: string }
  | { type: "stopping" }
  /**
   * `dirty`: what it left behind would disturb the next task. `kept` comes if it has started other processes, and
   * lists those that it keeps for later tasks.
   */
  | { type: "done"; outcome: Outcome; ms: number; dirty?: true; kept?: number[] };

export type FromChild =
  | { type: "ready" }
  /** The file being inspected depends on this one. Sent before it runs, since it may never return. */
  | { type: "reading"; stamps: Stamps }
  | { type: "inspected"; inspection: Inspection }
  /** Output or an error of a task that has already ended. After an error the process is not used again. */
  | { type: "stray"; owner: string; text: string; fatal: boolean }
  | (FromAttempt & { attempt: number });

const LENGTH_BYTES = 4;

export function encodeMessage(message: ToChild | FromChild): Buffer {
  const frame = toWire(message);
  const length = Buffer.byteLength(frame);
  const bytes = Buffer.allocUnsafe(LENGTH_BYTES + length);
  bytes.writeUInt32BE(length);
  if (typeof frame === "string") bytes.write(frame, LENGTH_BYTES);
  else frame.copy(bytes, LENGTH_BYTES);
  return bytes;
}

/** Gives the function that takes each piece of a stream. The caller may then use the piece's memory again. */
export function messageReader<Message>(onMessage: (message: Message) => void): (piece: Buffer) => void {
  let pieces: Buffer[] = [];
  let size = 0;
  let needed = LENGTH_BYTES;
  return (piece) => {
    size += piece.length;
    if (size < needed) {
      pieces.push(Buffer.from(piece));
      return;
    }
    const bytes = pieces.length > 0 ? Buffer.concat([...pieces, piece]) : piece;
    let start = 0;
    for (;;) {
      needed = LENGTH_BYTES + (size < LENGTH_BYTES ? 0 : bytes.readUInt32BE(start));
      if (size < needed) break;
      onMessage(fromWire(bytes.subarray(start + LENGTH_BYTES, start + needed)) as Message);
      start += needed;
      size -= needed;
    }
    pieces = size > 0 ? [Buffer.from(bytes.subarray(start))] : [];
  };
}
