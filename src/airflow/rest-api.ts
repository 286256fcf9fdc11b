// Reads a running Airflow 3 through its REST API, for the cut-over.
import { DagwireError, messageOf } from "../../sdk/contract/index.js";

const PAGE_SIZE = 100;
const TIMEOUT_MS = 60_000;
const CREDENTIALS = "Set AIRFLOW_TOKEN, or AIRFLOW_USERNAME and AIRFLOW_PASSWORD.";

type Query = Record<string, string | string[]>;

export class AirflowApi {
  private token: string | undefined = process.env.AIRFLOW_TOKEN?.trim();
  private readonly base: string;

  constructor(url: string) {
    if (!/^https?:\/\//i.test(url) || !URL.canParse(url) || new URL(url).password) {
      throw new DagwireError("INVALID_INPUT", `Give Airflow's address as in http://localhost:8080. ${CREDENTIALS}`);
    }
    this.base = url.replace(/(\/api\/v2)?\/*$/, "");
  }

  /** An Airflow that lets everyone in gives a token to whoever asks. */
  async signIn(): Promise<void> {
    const { AIRFLOW_USERNAME: username, AIRFLOW_PASSWORD: password } = process.env;
    const body = username ? { username, password } : undefined;
    this.token ||= (await this.send<{ access_token: string }>(body ? "POST" : "GET", "auth/token", body)).access_token;
  }

  request<Reply>(method: string, path: string[], query: Query = {}, body?: object): Promise<Reply> {
    const pairs = Object.entries(query).flatMap(([name, values]) =>
      [values].flat().map((value): [string, string] => [name, value]),
    );
    return this.send(method, `api/v2/${path.map(encodeURIComponent).join("/")}?${new URLSearchParams(pairs)}`, body);
  }

  /** The items of a collection, which its reply lists under `field`. Airflow may give smaller pages than are asked for. */
  async list<Item>(path: string[], field: string, query: Query = {}, most = Number.POSITIVE_INFINITY): Promise<Item[]> {
    const items: Item[] = [];
    for (;;) {
      const paging = { limit: String(Math.min(PAGE_SIZE, most - items.length)), offset: String(items.length) };
      const reply = await this.request<Record<string, unknown>>("GET", path, { ...query, ...paging });
      const page = reply[field] as Item[];
      items.push(...page);
      if (page.length === 0 || items.length >= Math.min(most, Number(reply.total_entries))) return items;
    }
  }

  private async send<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    const url = `${this.base}/${path}`;
    const headers = {
      "content-type": "application/json",
      ...(this.token && { authorization: `Bearer ${this.token}` }),
    };
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const reply = await fetch(url, { method, headers, body: body && JSON.stringify(body), signal }).catch((error) => {
      throw new DagwireError(
        "INVALID_INPUT",
        `Cannot reach Airflow at ${this.base}: ${messageOf(error.cause ?? error)}.`,
      );
    });
    if (reply.ok && reply.headers.get("content-type")?.includes("json")) return (await reply.json()) as Reply;
    const refused = [401, 403, 405].includes(reply.status);
    const advice = refused ? CREDENTIALS : "Is this the API server of Airflow 3?";
    throw new DagwireError("INVALID_INPUT", `Airflow answered ${method} ${url} with ${reply.status}. ${advice}`);
  }
}
