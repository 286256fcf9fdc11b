import type { PythonDags, PythonDagsOptions } from "../airflow/index.js";

/** Loads the Airflow bridge when a file or a task first needs it. */
export class LazyPython {
  /** Undefined until then. */
  loaded: PythonDags | undefined;
  private loading: Promise<PythonDags> | undefined;

  constructor(private readonly options: PythonDagsOptions) {}

  load(): Promise<PythonDags> {
    this.loading ??= import("../airflow/index.js").then(({ PythonDags }) => {
      this.loaded = new PythonDags(this.options);
      return this.loaded;
    });
    return this.loading;
  }

  async close(): Promise<void> {
    await (await this.loading)?.close();
  }
}
