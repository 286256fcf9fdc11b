import { print } from "@0no-co/graphql.web";
import { DagwireError } from "../contract/errors.js";
import { Api } from "./api.js";
import type { AnyDags, DagsShape } from "./dag-types.js";
import { encodeRequest, type Typed } from "./documents.js";
import { AuditResource, TokensResource } from "./resources/access.js";
import { AssetsResource } from "./resources/assets.js";
import { BackfillsResource } from "./resources/backfills.js";
import { AlertsResource, PoolsResource, WorkersResource } from "./resources/capacity.js";
import { DagsResource } from "./resources/dags.js";
import { DeploysResource } from "./resources/deploys.js";
import { EventsResource } from "./resources/events.js";
import { MessagesResource } from "./resources/messages.js";
import { OutputsResource } from "./resources/outputs.js";
import { RunsResource } from "./resources/runs.js";
import { SchedulesResource } from "./resources/schedules.js";
import { ConnectionsResource, SecretsResource, VariablesResource } from "./resources/secrets.js";
import { ApprovalsResource, LogsResource, TasksResource, XComsResource } from "./resources/tasks.js";
import type { CallOptions, ClientOptions, ConnectionStatus, StatusListener } from "./transport/options.js";
import { type Stream, Subscription } from "./transport/stream.js";
import { Transport } from "./transport/transport.js";

/** GraphQL text, a `TypedDocumentNode` or a `TypedDocumentString`. */
export type GraphQLDocument<Data, Variables> =
  string | (object & Typed<Data, Variables>) | (string & Typed<Data, Variables>);

export interface RequestOptions extends CallOptions {
  /** Lets a mutation be sent again when its reply is lost. Queries always are. */
  idempotent?: boolean;
}

export interface SubscribeOptions<Data, Variables> extends CallOptions {
  /** The variables that change for a new connection to continue after `data`, such as `{ after: cursor }`. */
  resume?: (data: Data) => Partial<Variables>;
}

function textOf(document: string | object): string {
  return typeof document === "object" && "kind" in document
    ? print(document as Parameters<typeof print>[0])
    : String(document);
}

export class Client<Dags extends DagsShape<Dags> = AnyDags> {
  readonly dags: DagsResource;
  readonly deploys: DeploysResource;
  readonly runs: RunsResource<Dags>;
  readonly tasks: TasksResource;
  readonly events: EventsResource<Dags>;
  readonly logs: LogsResource;
  readonly outputs: OutputsResource<Dags>;
  readonly xcoms: XComsResource<Dags>;
  readonly approvals: ApprovalsResource<Dags>;
  readonly messages: MessagesResource<Dags>;
  readonly schedules: SchedulesResource<Dags>;
  readonly backfills: BackfillsResource<Dags>;
  readonly pools: PoolsResource;
  readonly workers: WorkersResource;
  readonly assets: AssetsResource;
  readonly alerts: AlertsResource;
  readonly connections: ConnectionsResource;
  readonly variables: VariablesResource;
  readonly secrets: SecretsResource;
  readonly tokens: TokensResource;
  readonly audit: AuditResource;
  readonly #transport: Transport;

  constructor(options: ClientOptions) {
    this.#transport = new Transport(options);
    const api = new Api(this.#transport);
    this.dags = new DagsResource(api);
    this.deploys = new DeploysResource(api);
    this.runs = new RunsResource(api);
    this.tasks = new TasksResource(api);
    this.events = new EventsResource(api);
    this.logs = new LogsResource(api);
    this.outputs = new OutputsResource(api);
    this.xcoms = new XComsResource(api);
    this.approvals = new ApprovalsResource(api);
    this.messages = new MessagesResource(api);
    this.schedules = new SchedulesResource(api);
    this.backfills = new BackfillsResource(api);
    this.pools = new PoolsResource(api);
    this.workers = new WorkersResource(api);
    this.assets = new AssetsResource(api);
    this.alerts = new AlertsResource(api);
    this.connections = new ConnectionsResource(api);
    this.variables = new VariablesResource(api);
    this.secrets = new SecretsResource(api);
    this.tokens = new TokensResource(api);
    this.audit = new AuditResource(api);
  }

  get status(): ConnectionStatus {
    return this.#transport.dialer.status;
  }

  /** Calls back whenever `status` changes. Returns the function that stops that. */
  onStatus(listener: StatusListener): () => void {
    const { listeners } = this.#transport.dialer;
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** Runs any query or mutation and gives its `data`. A payload's `userErrors` are part of that, and are not thrown. */
  async request<Data = unknown, Variables = Record<string, unknown>>(
    document: GraphQLDocument<Data, Variables>,
    variables?: NoInfer<Variables>,
    { idempotent, signal }: RequestOptions = {},
  ): Promise<Data> {
    const text = textOf(document);
    // A query that merely contains the word loses nothing but its retries.
    const mutates = /\bmutation\b/.test(text);
    return this.#transport.request(
      encodeRequest(text, variables),
      mutates && !idempotent ? "never" : "bounded",
      mutates,
      signal,
    );
  }

  /** Runs any subscription and gives each result's `data`. */
  subscribe<Data = unknown, Variables = Record<string, unknown>>(
    document: GraphQLDocument<Data, Variables>,
    variables?: NoInfer<Variables>,
    { resume, signal }: SubscribeOptions<Data, NoInfer<Variables>> = {},
  ): Stream<Data> {
    const text = textOf(document);
    return new Subscription<Data, Data>(this.#transport, {
      payload: encodeRequest(text, variables),
      items: (data) => [data],
      resume: resume && ((data) => encodeRequest(text, { ...variables, ...resume(data) })),
      signal,
    });
  }

  /** Closes the connection. Calls and streams that are still open fail with the code ABORTED. */
  async close(): Promise<void> {
    this.#transport.close();
  }
}

/** Connects when it is first used. `Dags`, from `dagwire generate`, types each DAG's id, params and result. */
export function createClient<Dags extends DagsShape<Dags> = AnyDags>(options: ClientOptions = {}): Client<Dags> {
  // A bare URL would be ignored, and the token sent to the default server.
  if (typeof options === "string" || options instanceof URL || Array.isArray(options))
    throw new DagwireError("INVALID_INPUT", "createClient takes an object, as in createClient({ url, token }).");
  return new Client(options);
}
