import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useConnected } from "../data/connection.js";
import type { Loadable } from "../data/live.js";
import { Callout } from "../ui/callout.js";
import { Loading } from "../ui/placeholders.js";

export interface Preview<Data> extends Loadable<Data> {
  /** Whether `data` is that of the present choices. */
  current: boolean;
}

/** The result of a dry run, which is made again whenever `choices` change or the server comes back. */
export function usePreview<Data>(choices: unknown, dryRun: () => Promise<Data>): Preview<Data> {
  const enabled = useConnected();
  const { data, error, refetch, isSuccess, isFetching } = useQuery<Data>({
    queryKey: ["preview", choices],
    queryFn: dryRun,
    enabled,
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  return { data, error, refetch, current: isSuccess && !isFetching && enabled };
}

export function Previewed<Data>({
  from,
  children,
}: {
  from: Preview<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error, current } = from;
  return (
    <div className="framed" aria-busy={!current}>
      {error && (
        <Callout tone="danger" alert>
          {error.message}
        </Callout>
      )}
      {!error && (data === undefined ? <Loading /> : children(data))}
    </div>
  );
}
