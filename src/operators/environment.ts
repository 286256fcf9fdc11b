const WITHHELD = {
  /** What only a server needs. */
  serverCredentials: /^DAGWIRE_(TOKEN|ADMIN_TOKEN|DATABASE_URL|ENCRYPTION_KEY|OIDC_)/,
  /** A task gets a connection or a variable by asking for it, so that its secrets are masked. */
  allCredentials: /^DAGWIRE_(TOKEN|ADMIN_TOKEN|DATABASE_URL|ENCRYPTION_KEY|OIDC_|VAULT_|CONN_|VAR_)/,
};

/** This process's environment, for a child that may not have all of it. */
export function withoutEnv(withheld: keyof typeof WITHHELD): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD[withheld].test(name)));
}
