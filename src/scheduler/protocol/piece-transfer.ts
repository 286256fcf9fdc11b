import { DagwireError, type Json, type TaskRequest } from "../../../sdk/contract/index.js";
import type { Pieces } from "../../store/pieces.js";
import { StoreError } from "../../store/store.js";

export type PieceRequest = Extract<TaskRequest, { op: "piecePut" | "pieceGet" }>;

/** Serves workers' uploads and fetches of pieces, beside the passes. */
export class PieceTransfer {
  constructor(private readonly pieces: Pieces) {}

  async serve(request: PieceRequest): Promise<Json> {
    if (request.op === "pieceGet") return this.pieces.get(request.hash);
    try {
      const [hash] = await this.pieces.put({ text: request.text, secrets: request.secrets });
      return hash;
    } catch (error) {
      throw error instanceof StoreError && error.fault === "rejected"
        ? new DagwireError("INVALID_VALUE", error.message)
        : error;
    }
  }
}
