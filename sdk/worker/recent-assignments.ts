import type { AssignmentId } from "../contract/index.js";

const GENERATION_SIZE = 16_384;

/** A set that remembers at least the latest `GENERATION_SIZE` assignments, in bounded memory. */
export class RecentAssignments {
  private newer = new Set<AssignmentId>();
  private older = new Set<AssignmentId>();

  has(id: AssignmentId): boolean {
    return this.newer.has(id) || this.older.has(id);
  }

  add(id: AssignmentId): void {
    if (this.newer.size >= GENERATION_SIZE) [this.older, this.newer] = [this.newer, new Set()];
    this.newer.add(id);
  }
}
