export type { ConnectionView } from "./connections.js";
export { parseConnectionsFile, parseVariablesFile } from "./export-files.js";
export { KeyRing } from "./key-ring.js";
export { type ImportResult, openSecrets, Secrets, type Write } from "./secrets.js";
export type { VariableInput, VariableView } from "./variables.js";
