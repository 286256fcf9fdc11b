import { LIMITS } from "../../../sdk/contract/index.js";
import { importErrorId } from "../../store/code.js";
import type { ImportErrorRow } from "../../store/generated/rows.js";
import type { Pass } from "../pass/pass.js";

/** The files of each dags folder that do not load. */
export class ImportErrors {
  readonly #pass: Pass;
  readonly #byId: Map<string, ImportErrorRow>;

  constructor(pass: Pass, rows: ImportErrorRow[]) {
    this.#pass = pass;
    this.#byId = new Map(rows.map((row) => [row.id, row]));
  }

  replace(deploy: string, errors: { file: string; message: string }[]): void {
    const source = JSON.stringify(deploy);
    const { work, now } = this.#pass;
    const messages = new Map<string, string>();
    for (const { file, message } of errors)
      messages.set(file, messages.has(file) ? `${messages.get(file)}\n${message}` : message);
    const wanted = new Map(
      [...messages].map(([file, text]) => {
        const id = importErrorId(source, file);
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
