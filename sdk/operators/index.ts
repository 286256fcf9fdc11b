export type { Quoting } from "../contract/quoting.js";
export type { Operator } from "../task/operator.js";
export * from "./airflow.js";
export * from "./external-task.js";
export * from "./http.js";
export * from "./local.js";
export * from "./messages.js";
export * from "./processes.js";
export * from "./services/index.js";
