import type { Clock } from "../../../sdk/contract/clock.js";
import { type Json, PIECE_SIZE, type TaskRequest } from "../../../sdk/contract/index.js";
import type { Pieces } from "../../store/pieces.js";

export type PieceRequest = Extract<TaskRequest, { op: "piecePut" | "pieceGet" }>;

/** With more commits than this for each round, something other than the transfers keeps the scheduler busy. */
const BUSY_COMMITS = 1;
/** Beside a busy scheduler, a round is followed by a pause this many times as long as it took. */
const PAUSE_FACTOR = 8;
const LONGEST_PAUSE_MS = 50;

interface Waiting {
  request: PieceRequest;
  resolve(reply: Promise<Json>): void;
}

/**
 * Serves workers' uploads and fetches of pieces, beside the passes. They share the processor and the disk with the
 * commits, so they go in small rounds, and give way while other runs are moving.
 */
export class PieceTransfer {
  readonly #waiting: Waiting[] = [];
  #serving = false;
  /** A running mean of the commits that went by in a round and its pause. */
  #commitsPerRound = 0;
  #commitsSeen = 0;

  constructor(
    private readonly pieces: Pieces,
    private readonly clock: Clock,
    private readonly countCommits: () => number,
  ) {}

  serve(request: PieceRequest): Promise<Json> {
    return new Promise((resolve) => {
      this.#waiting.push({ request, resolve });
      if (!this.#serving) void this.#serveAll();
    });
  }

  async #serveAll(): Promise<void> {
    this.#serving = true;
    // Lets the rest of the frame join the round.
    await undefined;
    while (this.#waiting.length > 0) {
      const start = this.clock.now();
      await Promise.allSettled(this.#takeRound().map(({ request, resolve }) => this.#answer(request, resolve)));
      const commits = this.countCommits();
      this.#commitsPerRound += (Math.min(commits - this.#commitsSeen, 4) - this.#commitsPerRound) / 4;
      this.#commitsSeen = commits;
      const pauseMs = Math.min(LONGEST_PAUSE_MS, (this.clock.now() - start) * PAUSE_FACTOR);
      if (this.#commitsPerRound > BUSY_COMMITS && pauseMs > 0)
        await new Promise<void>((resolve) => this.clock.after(pauseMs, resolve));
    }
    this.#serving = false;
  }

  /** As many requests as come to one full piece. */
  #takeRound(): Waiting[] {
    let [count, size] = [0, 0];
    for (const { request } of this.#waiting) {
      if (size >= PIECE_SIZE) break;
      size += request.op === "piecePut" ? request.text.length + 500 : PIECE_SIZE / 4;
      count++;
    }
    return this.#waiting.splice(0, count);
  }

  #answer(request: PieceRequest, resolve: Waiting["resolve"]): Promise<Json> {
    const reply =
      request.op === "pieceGet"
        ? this.pieces.get(request.hash)
        : this.pieces.put({ text: request.text, secrets: request.secrets }).then(([hash]) => hash);
    resolve(reply);
    return reply;
  }
}
