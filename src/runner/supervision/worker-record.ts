// A supervised worker keeps its process groups in a file, so that any later supervisor can tell when all are dead.
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { statOf } from "../loading/stamps.js";

export class WorkerRecord {
  private readonly path: string;

  constructor(
    private readonly folder: string,
    readonly workerId: string,
  ) {
    this.path = join(folder, `${workerId}.json`);
  }

  static allIn(folder: string): WorkerRecord[] {
    const names = statOf(folder)?.isDirectory() ? readdirSync(folder) : [];
    return names
      .filter((name) => name.endsWith(".json"))
      .map((name) => new WorkerRecord(folder, basename(name, ".json")));
  }

  write(groups: number[]): void {
    try {
      mkdirSync(this.folder, { recursive: true });
      writeFileSync(`${this.path}.new`, JSON.stringify(groups));
      renameSync(`${this.path}.new`, this.path);
    } catch {
      // A record that lacks a group would be believed. Without one, a dead worker's lease has to run out.
      this.remove();
    }
  }

  /** Undefined when nothing is known. */
  read(): number[] | undefined {
    try {
      return JSON.parse(readFileSync(this.path, "utf8"));
    } catch {
      return undefined;
    }
  }

  remove(): void {
    if (statOf(this.path)) rmSync(this.path, { force: true });
  }
}
