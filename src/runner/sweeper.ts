import { rm } from "node:fs/promises";
import { setImmediate } from "node:timers/promises";
import { messageOf } from "../../sdk/contract/index.js";

/** Removes tasks' scratch folders, which a killed process could not, while the next tasks already run. */
export class Sweeper {
  private readonly removals = new Set<Promise<void>>();

  constructor(private readonly notice: (text: string) => void) {}

  remove(folder: string): void {
    // The task's result leaves first.
    const removal: Promise<void> = setImmediate()
      .then(() => rm(folder, { recursive: true, force: true }))
      .catch((error) => this.notice(`Cannot remove a task's folder: ${messageOf(error)}.\n`))
      .finally(() => this.removals.delete(removal));
    this.removals.add(removal);
  }

  async settled(): Promise<void> {
    await Promise.all(this.removals);
  }
}
