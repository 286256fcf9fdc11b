import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get, type RequestOptions } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import type { ConfigurationOptions, CoreV1Api, KubeConfig, V1Pod, V1Secret } from "@kubernetes/client-node";
import * as v from "valibot";
import { type Connection, DagwireError } from "../../../../sdk/contract/index.js";
import { loadDriver } from "../../drivers.js";
import {
  badConnection,
  baseUrlOf,
  connectionOfType,
  extrasOf,
  Flag,
  type HookContext,
  unreachable,
} from "../../hooks/connection.js";
import { withTimeout } from "../../hooks/transport/timeout.js";

const client = await loadDriver("@kubernetes/client-node", () => import("@kubernetes/client-node"));

const REQUEST_TIMEOUT_SECONDS = 30;
const MAX_PAUSE_MS = 10_000;
/** How long a running pod's task rides out an API server that is away. */
const OUTAGE_PATIENCE_MS = 300_000;
/** An API server that has just started refuses everyone until it has loaded its access rules. */
const WARM_UP_MS = 30_000;

interface RequestRules {
  /** The refusal that gives undefined instead of an error. */
  harmless?: "NotFound" | "AlreadyExists";
  /** Requests like it have been allowed before, so a refusal may pass. */
  wasAllowed?: boolean;
  /** Sent as it is. The client would silently drop the fields that it does not know. */
  body?: object;
}

const Extras = {
  namespace: v.optional(v.string()),
  ca_cert: v.optional(v.string()),
  in_cluster: v.optional(Flag, false),
  kube_config: v.optional(v.union([v.string(), v.pipe(v.looseObject({}), v.stringifyJson())])),
  kube_config_path: v.optional(v.string()),
  cluster_context: v.optional(v.string()),
};

/** Uses only what the connection says, never the worker's own kubeconfig or environment. */
function loadConfig(connection: Connection, context: HookContext): { config: KubeConfig; namespace: string } {
  const extras = extrasOf(connection, Extras);
  const config = new client.KubeConfig();
  if (extras.kube_config) {
    try {
      config.loadFromString(extras.kube_config);
    } catch {
      // The parser's message would quote lines of it, credentials included.
      throw badConnection(connection, "has a kube_config that is not a valid kubeconfig");
    }
  } else if (extras.kube_config_path) config.loadFromFile(extras.kube_config_path);
  else if (connection.host) {
    const server = baseUrlOf(connection, "https").href.slice(0, -1);
    const caData = extras.ca_cert && Buffer.from(extras.ca_cert).toString("base64");
    const user = { name: "dagwire", token: connection.password };
    config.loadFromClusterAndUser({ name: "cluster", server, caData, skipTLSVerify: false }, user);
  } else if (extras.in_cluster) config.loadFromCluster();
  else
    throw badConnection(connection, "needs a host, or one of the extras kube_config, kube_config_path and in_cluster");

  if (extras.cluster_context) config.setCurrentContext(extras.cluster_context);
  const current = config.getContextObject(config.getCurrentContext());
  if (!current) throw badConnection(connection, "names no context of its kubeconfig. Set the extra cluster_context");
  const token = config.getCurrentUser()?.token;
  if (token) context.mask(token);
  return { config, namespace: extras.namespace ?? current.namespace ?? "default" };
}

function statusOf(error: unknown): number | undefined {
  return error instanceof client.ApiException ? error.code : undefined;
}

const Refusal = v.pipe(v.string(), v.parseJson(), v.object({ message: v.string(), reason: v.optional(v.string()) }));

/** Undefined unless the API server itself answered. */
function refusalOf(error: unknown): v.InferOutput<typeof Refusal> | undefined {
  const parsed = v.safeParse(Refusal, error instanceof client.ApiException && error.body);
  return parsed.success ? parsed.output : undefined;
}

function explain(error: unknown, connection: Connection): DagwireError {
  if (!(error instanceof client.ApiException)) return unreachable(connection, error);
  const reason = refusalOf(error)?.message ?? String(error.body).slice(0, 500);
  return new DagwireError("UNAVAILABLE", `Kubernetes answered ${error.code}: ${reason}`);
}

function requestOptions(signal: AbortSignal, body: object | undefined): ConfigurationOptions {
  const limited = withTimeout(signal, REQUEST_TIMEOUT_SECONDS);
  return {
    middleware: [
      {
        pre(request) {
          request.setSignal(limited);
          if (body) request.setBody(JSON.stringify(body));
          return new client.Observable(Promise.resolve(request));
        },
        post: (response) => new client.Observable(Promise.resolve(response)),
      },
    ],
  };
}

/** The pods of one namespace. Every request is safe to repeat. */
export class Cluster {
  private readonly api: CoreV1Api;
  /** A server that has never answered is more likely a wrong address than an outage. */
  private answered = false;

  constructor(
    private readonly config: KubeConfig,
    private readonly connection: Connection,
    readonly namespace: string,
    private readonly signal: AbortSignal,
  ) {
    this.api = config.makeApiClient(client.CoreV1Api);
  }

  /** The same cluster for clearing up, which must work after the task's own signal has aborted. */
  forAtMost(ms: number): Cluster {
    const cluster = new Cluster(this.config, this.connection, this.namespace, AbortSignal.timeout(ms));
    cluster.answered = this.answered;
    return cluster;
  }

  async list(labelSelector: string): Promise<V1Pod[]> {
    const { api, namespace } = this;
    return (await this.send((options) => api.listNamespacedPod({ namespace, labelSelector }, options)))?.items ?? [];
  }

  read(name: string): Promise<V1Pod | undefined> {
    const request = { namespace: this.namespace, name };
    return this.send((options) => this.api.readNamespacedPod(request, options), {
      harmless: "NotFound",
      wasAllowed: true,
    });
  }

  /** Does nothing if the pod exists, as it does when the answer to an earlier try was lost. */
  async create(pod: V1Pod): Promise<void> {
    const request = { namespace: this.namespace, body: {}, fieldValidation: "Strict" };
    await this.send((options) => this.api.createNamespacedPod(request, options), {
      harmless: "AlreadyExists",
      body: pod,
    });
  }

  async createSecret(body: V1Secret): Promise<void> {
    const request = { namespace: this.namespace, body };
    await this.send((options) => this.api.createNamespacedSecret(request, options), { harmless: "AlreadyExists" });
  }

  async setLabel(name: string, label: string, value: string): Promise<void> {
    const body = [{ op: "add", path: `/metadata/labels/${label.replace("/", "~1")}`, value }];
    await this.send((options) => this.api.patchNamespacedPod({ namespace: this.namespace, name, body }, options), {
      harmless: "NotFound",
    });
  }

  async delete(name: string): Promise<void> {
    await this.send((options) => this.api.deleteNamespacedPod({ namespace: this.namespace, name }, options), {
      harmless: "NotFound",
    });
  }

  /** The client's own log reader cannot be aborted before it connects, and does not report a stream that breaks. */
  async openLog(name: string, query: Record<string, string>, signal: AbortSignal): Promise<IncomingMessage> {
    const path = `/api/v1/namespaces/${encodeURIComponent(this.namespace)}/pods/${name}/log?${new URLSearchParams(query)}`;
    const options: RequestOptions = { signal };
    await this.config.applyToHTTPSOptions(options);
    const request = get(this.config.getCurrentCluster()?.server + path, options).on("error", () => {});
    const [response] = await once(request, "response");
    return response;
  }

  private async send<Value>(
    request: (options: ConfigurationOptions) => Promise<Value>,
    { harmless, wasAllowed, body }: RequestRules = {},
  ): Promise<Value | undefined> {
    const { signal } = this;
    const began = Date.now();
    let refusedSince: number | undefined;
    for (let pause = 250; ; pause = Math.min(pause * 2, MAX_PAUSE_MS)) {
      try {
        const value = await request(requestOptions(signal, body));
        this.answered = true;
        return value;
      } catch (error) {
        signal.throwIfAborted();
        const status = statusOf(error);
        if (harmless && refusalOf(error)?.reason === harmless) return undefined;
        // A conflict is a race with another writer, as for the last of a ResourceQuota.
        const passing = status ? status === 409 || status === 429 || status >= 500 : this.answered;
        const warmingUp = wasAllowed && (status === 401 || status === 403);
        refusedSince = warmingUp ? (refusedSince ?? Date.now()) : undefined;
        const waits = refusedSince ? Date.now() - refusedSince < WARM_UP_MS : passing;
        if (!waits || Date.now() - began > OUTAGE_PATIENCE_MS) throw explain(error, this.connection);
      }
      await sleep(pause, undefined, { signal });
    }
  }
}

export async function openCluster(context: HookContext, connectionId: string, namespace?: string): Promise<Cluster> {
  const connection = await connectionOfType(context, connectionId, ["kubernetes"]);
  const loaded = loadConfig(connection, context);
  return new Cluster(loaded.config, connection, namespace ?? loaded.namespace, context.signal);
}
