import { useEffect, useState } from "react";
import type { Client } from "../../../sdk/client/index.js";
import type { Loadable } from "./live.js";
import { pace } from "./pace.js";
import { useSession } from "./session.js";

/** Reads a subscription to its end. `show` takes the function that makes the data, and calls it at a pace. */
export type Follow<Data> = (client: Client, signal: AbortSignal, show: (make: () => Data) => void) => Promise<void>;

/** Data that a subscription builds up. A new `follow` starts afresh. */
export function useStream<Data>(follow: Follow<Data>): Loadable<Data> {
  const { client } = useSession();
  const [data, setData] = useState<Data>();
  const [error, setError] = useState<Error | null>(null);
  useEffect(() => {
    if (error) return;
    const stop = new AbortController();
    let latest: () => Data;
    const pacer = pace(async () => setData(latest()));
    const show = (make: () => Data): void => {
      latest = make;
      pacer.request();
    };
    follow(client, stop.signal, show).catch((cause: Error) => stop.signal.aborted || setError(cause));
    return () => {
      pacer.stop();
      stop.abort();
    };
  }, [client, follow, error]);
  return { data, error, refetch: () => setError(null) };
}
