import { definesEntry } from "../../sdk/contract/connection-formats.js";

const SERVERS = /^DAGWIRE_(TOKEN|ADMIN_TOKEN|DATABASE_URL|ENCRYPTION_KEY|OIDC_)/;

const WITHHELD = {
  /** What only a server needs. */
  serverCredentials: (name: string) => SERVERS.test(name) || name === "OPENLINEAGE_API_KEY",
  /** A task gets a connection or a variable by asking for it, so that its secrets are masked. */
  allCredentials: (name: string) => SERVERS.test(name) || name.startsWith("DAGWIRE_VAULT_") || definesEntry(name),
};

/** This process's environment, for a child that may not have all of it. */
export function withoutEnv(withheld: keyof typeof WITHHELD): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD[withheld](name)));
}
