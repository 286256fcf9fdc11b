import { type DocumentText, encodeRequest } from "./documents.js";
import { type Connection, type PageOptions, Pages, type Position, pageOf } from "./pages.js";
import { fromUserError, type UserError } from "./transport/errors.js";
import type { CallOptions } from "./transport/options.js";
import { type Stream, Subscription } from "./transport/stream.js";
import type { Transport } from "./transport/transport.js";

/** Each of the client's operations selects one root field. */
export type Root<Data> = Data[keyof Data];
export type NodeOf<Data> = Root<Data> extends Connection<infer Node> ? Node : never;
/** A mutation's payload is complete when it has no user errors. */
export type Outcome<Data> = { [Key in Exclude<keyof Root<Data>, "userErrors">]: NonNullable<Root<Data>[Key]> };
type Mutation = Record<string, { userErrors: UserError[] }>;

function rootOf<Data extends object>(data: Data): Root<Data> {
  return Object.values(data)[0];
}

interface StreamShape<Data, Variables, Item> extends CallOptions {
  items(root: Root<Data>): Item[];
  /** The variables that change for the stream to continue after `root`. */
  resume?(root: Root<Data>): Partial<Variables>;
  anchors?: boolean;
}

/** Runs the generated operations for the resources. */
export class Api {
  readonly #transport: Transport;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  async query<Data extends object, Variables>(
    document: DocumentText<Data, Variables>,
    variables: NoInfer<Variables>,
    options: CallOptions | undefined,
    retry: "bounded" | "always" = "bounded",
  ): Promise<Root<Data>> {
    const payload = encodeRequest(document, variables);
    return rootOf<Data>(await this.#transport.request<Data>(payload, retry, false, options?.signal));
  }

  /** Only an `idempotent` mutation is sent again when its reply is lost. */
  async mutate<Data extends Mutation, Variables>(
    document: DocumentText<Data, Variables>,
    variables: NoInfer<Variables>,
    options: CallOptions | undefined,
    kind: "idempotent" | "once",
    onRepeat?: () => void,
  ): Promise<Outcome<Data>> {
    const payload = encodeRequest(document, variables);
    const data = await this.#transport.request<Data>(
      payload,
      kind === "once" ? "never" : "bounded",
      true,
      options?.signal,
      onRepeat,
    );
    const { userErrors, ...outcome } = rootOf(data);
    if (userErrors[0]) throw fromUserError(userErrors[0]);
    return outcome as unknown as Outcome<Data>;
  }

  pages<Data extends Record<string, Connection<unknown>>, Variables extends Partial<Position>, Item = NodeOf<Data>>(
    document: DocumentText<Data, Variables>,
    variables: NoInfer<Omit<Variables, keyof Position>>,
    options: PageOptions,
    convert?: (node: NodeOf<Data>) => Item,
  ): Pages<Item> {
    return new Pages(options, async (position) => {
      const page = pageOf(await this.query(document, { ...variables, ...position } as unknown as Variables, options));
      return { ...page, items: convert ? (page.items as NodeOf<Data>[]).map(convert) : (page.items as Item[]) };
    });
  }

  stream<Data extends object, Variables, Item>(
    document: DocumentText<Data, Variables>,
    variables: NoInfer<Variables>,
    { items, resume, anchors, signal }: StreamShape<Data, NoInfer<Variables>, Item>,
  ): Stream<Item> {
    return new Subscription<Data, Item>(this.#transport, {
      payload: encodeRequest(document, variables),
      items: (data) => items(rootOf(data)),
      resume: resume && ((data) => encodeRequest(document, { ...variables, ...resume(rootOf(data)) })),
      anchors,
      signal,
    });
  }
}

export abstract class Resource {
  protected readonly api: Api;

  constructor(api: Api) {
    this.api = api;
  }
}
