import type { Environment } from "../../contract/connection-formats.js";
import { filesIn } from "./files.js";
import type { SecretSource } from "./source.js";
import { Vault } from "./vault.js";

const VAULT_SETTINGS = [
  "URL",
  "PATH",
  "NAMESPACE",
  "TOKEN",
  "TOKEN_FILE",
  "ROLE_ID",
  "SECRET_ID",
  "ROLE",
  "JWT_FILE",
  "AUTH_PATH",
];
/** By their settings, so that a process logs in once. */
const vaults = new Map<string, Vault>();

function vaultOf(env: Environment): Vault {
  const settings = JSON.stringify(VAULT_SETTINGS.map((name) => env[`DAGWIRE_VAULT_${name}`]));
  const vault = vaults.get(settings) ?? new Vault(env);
  vaults.set(settings, vault);
  return vault;
}

/** The sources that the environment names, in the order in which to ask them. None can hold a name that leads out of its path. */
export function sourcesFor(env: Environment, name: string): SecretSource[] {
  if (name.split("/").some((part) => /^\.{0,2}$|\0/.test(part))) return [];
  const { DAGWIRE_SECRETS_DIR: folder, DAGWIRE_VAULT_URL: url } = env;
  return [...(folder ? [filesIn(folder)] : []), ...(url ? [vaultOf(env)] : [])];
}
