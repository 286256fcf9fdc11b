import { useCallback, useEffect, useRef } from "react";
import { type Client, DagwireError } from "../../../sdk/client/index.js";
import type { FaultFragment } from "../generated/types.js";
import { SERVER_AWAY } from "./connection.js";
import type { DocumentText } from "./document.js";
import { useSession } from "./session.js";

type Payloads = Record<string, { userErrors: FaultFragment[] }>;

export type Mutate = <Data extends Payloads, Variables extends object>(
  document: DocumentText<Data, Variables>,
  variables: NoInfer<Variables>,
) => Promise<Data[keyof Data]>;

/** The client would keep an unsent change until the server is back, long after the person meant it. */
async function sendNow<Data>(client: Client, send: (signal: AbortSignal) => Promise<Data>): Promise<Data> {
  const lost = new AbortController();
  if (client.status === "disconnected") lost.abort();
  const stopListening = client.onStatus((status) => status === "disconnected" && lost.abort());
  try {
    return await send(lost.signal);
  } catch (error) {
    // A change that had been sent fails with the client's own error, which says that its outcome is unknown.
    const unsent = lost.signal.aborted && error instanceof DagwireError && error.code === "ABORTED";
    throw unsent ? new Error(SERVER_AWAY) : error;
  } finally {
    stopListening();
  }
}

/**
 * Runs a mutation and gives its payload, or throws its user errors. After a real change, what is on screen is read
 * again. Nothing is sent once the component has gone, as when its dialog was closed.
 */
export function useMutate(): Mutate {
  const { client, queries } = useSession();
  const gone = useRef(false);
  useEffect(
    () => () => {
      gone.current = true;
    },
    [],
  );
  return useCallback(
    async <Data extends Payloads, Variables extends object>(
      document: DocumentText<Data, Variables>,
      variables: Variables,
    ) => {
      if (gone.current) throw new Error("It was closed, so nothing was done.");
      const idempotent = "dryRun" in variables && variables.dryRun === true;
      const data = await sendNow(client, (signal) =>
        client.request<Data, Variables>(document, variables, { idempotent, signal }),
      );
      const payload = Object.values(data)[0] as Data[keyof Data];
      if (payload.userErrors.length > 0) throw new Error(payload.userErrors.map(({ message }) => message).join(" "));
      if (!idempotent) void queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "preview" });
      return payload;
    },
    [client, queries],
  );
}
