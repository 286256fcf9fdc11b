import { hashKey, keepPreviousData, type QueryFilters, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useCallback, useEffect, useMemo } from "react";
import type { MoreFragment } from "../generated/types.js";
import type { DocumentText } from "./document.js";
import { pace } from "./pace.js";
import { type Session, useSession } from "./session.js";
import type { Topic } from "./topics.js";

/** What a view shows: nothing yet, an error, or data. */
export interface Loadable<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

export interface List<Row> extends Loadable<Row[]> {
  total?: number | undefined;
  /** Differs between the rows of one filter and those of another. */
  identity?: string;
  /** Present when more can be read now. */
  loadMore?: (() => void) | undefined;
}

interface Connection<Row> {
  nodes: Row[];
  totalCount?: number;
  pageInfo: MoreFragment;
}

async function read<Data, Variables>(
  session: Session,
  document: DocumentText<Data, Variables>,
  variables: Variables,
  topics: Topic[],
  signal: AbortSignal,
): Promise<Data> {
  await session.topics.ready(topics);
  return session.client.request<Data, Variables>(document, variables, { signal });
}

/** Runs `work`, at a pace, whenever one of the topics is announced. A new `work` starts afresh. */
export function useOnTopics(topics: Topic[], work: () => Promise<unknown>): void {
  const session = useSession();
  const names = JSON.stringify(topics);
  useEffect(() => {
    const pacer = pace(work);
    const stops = (JSON.parse(names) as Topic[]).map((topic) => session.topics.listen(topic, pacer.request));
    return () => {
      pacer.stop();
      for (const stop of stops) stop();
    };
  }, [session, names, work]);
}

function useRefresh(key: unknown[], topics: Topic[]): void {
  const { queries } = useSession();
  const hash = hashKey(key);
  const refresh = useCallback(async () => {
    const own: QueryFilters = { predicate: ({ queryHash }) => queryHash === hash };
    // A read that is under way may have begun before the change, so it is waited for and does not count.
    if (queries.isFetching(own)) await queries.refetchQueries(own, { cancelRefetch: false });
    await queries.refetchQueries(own, { cancelRefetch: false });
  }, [queries, hash]);
  useOnTopics(topics, refresh);
}

/** A query that is read again whenever one of its topics is announced. `keep` shows the old data while new variables load. */
export function useLive<Data, Variables>(
  document: DocumentText<Data, Variables>,
  variables: NoInfer<Variables>,
  topics: Topic[],
  { keep = false, enabled = true } = {},
): Loadable<Data> {
  const session = useSession();
  const queryKey = [document, variables];
  useRefresh(queryKey, topics);
  const { data, error, refetch } = useQuery<Data>({
    queryKey,
    queryFn: ({ signal }) => read(session, document, variables, topics, signal),
    enabled,
    placeholderData: keep ? keepPreviousData : undefined,
  });
  return { data, error, refetch };
}

/** The same for a list that is read page by page. */
export function useLiveList<Data, Variables, Row>(
  document: DocumentText<Data, Variables>,
  variables: NoInfer<Variables>,
  topics: Topic[],
  listOf: (data: Data) => Connection<Row> | undefined,
): List<Row> {
  const session = useSession();
  const queryKey = [document, variables, "pages"];
  useRefresh(queryKey, topics);
  const { data, error, refetch, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey,
    queryFn: async ({ pageParam, signal }) =>
      listOf(await read<Data, Variables>(session, document, { ...variables, after: pageParam }, topics, signal)) ??
      null,
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null),
    placeholderData: keepPreviousData,
  });
  const rows = useMemo(() => data?.pages.flatMap((page) => page?.nodes ?? []), [data]);
  const loadMore = hasNextPage && !isFetching && !error ? fetchNextPage : undefined;
  return {
    data: rows,
    error,
    refetch,
    total: data?.pages[0]?.totalCount,
    identity: JSON.stringify(variables),
    loadMore,
  };
}

/** For the operations that name their connection `list`. */
export function theList<Row>({ list }: { list: Connection<Row> }): Connection<Row> {
  return list;
}
