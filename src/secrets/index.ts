export type { ConnectionView } from "./connections.js";
export type { Precondition, Write } from "./entries.js";
export { parseConnectionsFile, parseVariablesFile } from "./export-files.js";
export { announceKey, requireLeadersKey, requireStoredKeys } from "./key-check.js";
export { loadKeys } from "./key-file.js";
export { KeyRing } from "./key-ring.js";
export { answerRequest, isSecretsRequest } from "./requests.js";
export { Secrets } from "./secrets.js";
export type { VariableView } from "./variables.js";
