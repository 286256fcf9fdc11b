// Connections and variables in a key/value engine of HashiCorp Vault, laid out as Airflow's Vault backend has them.
import { readFile } from "node:fs/promises";
import { type ConnectionInput, connectionFromFields, type Environment } from "../../contract/connection-formats.js";
import { checkExactNumbers } from "../../contract/exact-json.js";
import { DagwireError, type JsonObject, messageOf } from "../../contract/index.js";
import type { SecretSource } from "./source.js";

const TIMEOUT_MS = 10_000;
const SERVICE_ACCOUNT_TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token";

interface Reply {
  status: number;
  body: { data?: JsonObject; auth?: { client_token: string }; errors?: string[] };
}

interface Mount {
  /** With a slash at its end. */
  path: string;
  options?: { version?: string } | null;
}

async function readToken(file: string): Promise<string> {
  return (await readFile(file, "utf8")).trim();
}

export class Vault implements SecretSource {
  readonly name = "Vault";
  readonly #env: Environment;
  readonly #folder: string;
  #token: Promise<string> | undefined;
  #mount: Mount | undefined;

  constructor(env: Environment) {
    this.#env = env;
    this.#folder = `${(env.DAGWIRE_VAULT_PATH || "secret/dagwire").replace(/^\/|\/$/g, "")}/`;
  }

  async connection(id: string): Promise<ConnectionInput | undefined> {
    const fields = await this.#read(`connections/${id}`);
    return fields && connectionFromFields(id, fields.conn_uri ? { uri: fields.conn_uri } : fields);
  }

  async variable(key: string): Promise<string | undefined> {
    const fields = await this.#read(`variables/${key}`);
    if (!fields) return undefined;
    const { value } = fields;
    if (value != null) return typeof value === "string" ? value : JSON.stringify(value);
    throw new DagwireError("INVALID_INPUT", `The variable "${key}" in Vault needs a field named value.`);
  }

  /** Nothing is cached, so a task always gets a secret that was just rotated. */
  async #read(name: string): Promise<JsonObject | undefined> {
    const path = this.#folder + name;
    try {
      // Vault's own command line finds the engine and its version in this way.
      this.#mount ??= (await this.#get(`sys/internal/ui/mounts/${this.#folder}`)) as Mount | undefined;
      if (!this.#mount) throw new Error("no engine is mounted there");
      if (this.#mount.options?.version !== "2") return await this.#get(path);
      const versioned = await this.#get(`${this.#mount.path}data/${path.slice(this.#mount.path.length)}`);
      return (versioned?.data ?? undefined) as JsonObject | undefined;
    } catch (error) {
      if (error instanceof DagwireError) throw error;
      const reason = messageOf((error as Error).cause ?? error)
        .replace(/\s+/g, " ")
        .trim();
      throw new DagwireError("UNAVAILABLE", `Cannot read ${path} from Vault: ${reason}.`);
    }
  }

  async #get(path: string): Promise<JsonObject | undefined> {
    const token = this.#currentToken();
    let reply = await this.#send(path, await token);
    if (reply.status === 403) {
      // The token may have expired, or its file may have a newer one.
      if (this.#token === token) this.#token = undefined;
      reply = await this.#send(path, await this.#currentToken());
    }
    return reply.status === 404 ? undefined : this.#accept(reply).data;
  }

  #currentToken(): Promise<string> {
    this.#token ??= this.#logIn().catch((error: unknown) => {
      this.#token = undefined;
      throw error;
    });
    return this.#token;
  }

  async #logIn(): Promise<string> {
    const setting = (name: string): string | undefined => this.#env[`DAGWIRE_VAULT_${name}`]?.trim() || undefined;
    const [token, tokenFile, roleId, role] = ["TOKEN", "TOKEN_FILE", "ROLE_ID", "ROLE"].map(setting);
    if (token) return token;
    if (tokenFile) return readToken(tokenFile);
    if (!roleId && !role) throw new Error("set DAGWIRE_VAULT_TOKEN, _TOKEN_FILE, _ROLE_ID or _ROLE");
    const credentials = roleId
      ? { role_id: roleId, secret_id: setting("SECRET_ID") }
      : { role, jwt: await readToken(setting("JWT_FILE") ?? SERVICE_ACCOUNT_TOKEN) };
    const method = setting("AUTH_PATH") ?? (roleId ? "approle" : "kubernetes");
    return this.#accept(await this.#send(`auth/${method}/login`, undefined, credentials)).auth?.client_token ?? "";
  }

  #accept({ status, body }: Reply): Reply["body"] {
    if (status === 200) return body;
    throw new Error(`it answered ${status} ${body.errors?.join(", ") ?? ""}`);
  }

  async #send(path: string, token: string | undefined, body?: object): Promise<Reply> {
    const { DAGWIRE_VAULT_URL: url = "", DAGWIRE_VAULT_NAMESPACE: namespace } = this.#env;
    const response = await fetch(`${url.replace(/\/$/, "")}/v1/${path.split("/").map(encodeURIComponent).join("/")}`, {
      method: body ? "POST" : "GET",
      headers: {
        "x-vault-request": "true",
        ...(token && { "x-vault-token": token }),
        ...(namespace && { "x-vault-namespace": namespace }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = await response.text();
    if (!response.headers.get("content-type")?.includes("json"))
      throw new Error(`it answered ${response.status}, and not as Vault does`);
    checkExactNumbers(text, `${path} in Vault`);
    return { status: response.status, body: JSON.parse(text) };
  }
}
