import { createHash } from "node:crypto";
import { LIMITS } from "../../../sdk/contract/index.js";
import type { ImportErrorRow } from "../../store/generated/rows.js";
import type { Pass } from "../pass/pass.js";

export const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

/** The files of each dags folder that do not load. Sources and files are JSON text, as their rows hold them. */
export class ImportErrors {
  readonly #pass: Pass;
  readonly #byId: Map<string, ImportErrorRow>;

  constructor(pass: Pass, rows: ImportErrorRow[]) {
    this.#pass = pass;
    this.#byId = new Map(rows.map((row) => [row.id, row]));
  }

  find(source: string | null, file: string | null): ImportErrorRow | undefined {
    return [...this.#byId.values()].find((error) => error.source === source && error.file === file);
  }

  replace(source: string, errors: { file: string; message: string }[]): void {
    const { work, now } = this.#pass;
    const messages = new Map<string, string>();
    for (const { file, message } of errors)
      messages.set(file, messages.has(file) ? `${messages.get(file)}\n${message}` : message);
    const wanted = new Map(
      [...messages].map(([file, text]) => {
        const id = digest(source + file);
        const message = JSON.stringify(text.slice(0, LIMITS.errorSize));
        return [id, { id, source, file: JSON.stringify(file), message, createdAt: now }];
      }),
    );
    for (const row of this.#byId.values()) {
      if (row.source !== source) continue;
      if (wanted.get(row.id)?.message === row.message) wanted.delete(row.id);
      else {
        this.#byId.delete(row.id);
        work.remove("importError", { id: row.id });
      }
    }
    for (const row of wanted.values()) {
      this.#byId.set(row.id, row);
      work.put("importError", row);
    }
  }
}
