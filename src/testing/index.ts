export type { AlertReport } from "./alerts.js";
export type { Mock } from "./mocks.js";
export type { InstanceReport, TaskReport } from "./report.js";
export { type RunDagOptions, type RunReport, runDag } from "./run-dag.js";
