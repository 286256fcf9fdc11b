import { useCallback, useMemo } from "react";
import { navigate, useSearch } from "wouter/use-browser-location";
import type { TaskInstanceKey } from "../generated/types.js";

/** An empty or absent value removes its parameter. */
export type Params = Record<string, string | number | null | undefined>;

function queryOf(search: string, changes: Params): string {
  const params = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") params.delete(name);
    else params.set(name, String(value));
  }
  return params.size > 0 ? `?${params}` : "";
}

export function dagPath(id: string, view = ""): string {
  return `/dags/${encodeURIComponent(id)}${view && `/${view}`}`;
}

export function versionPath(dagId: string, version: number): string {
  return withParams(dagPath(dagId, "versions"), { version });
}

export function poolPath(pool: string | null): string {
  return withParams("/browse/pools", { pool });
}

export function runPath(id: string, view = ""): string {
  return `/runs/${encodeURIComponent(id)}${view && `/${view}`}`;
}

export function withParams(path: string, params: Params): string {
  return path + queryOf("", params);
}

/** The parameters that open a task's panel or, with no task, close it. */
export function taskParams(taskId?: string, mapIndex = -1): Params {
  return { task: taskId, index: mapIndex < 0 ? undefined : mapIndex, attempt: undefined, instances: undefined };
}

export function taskPath({ runId, taskId, mapIndex }: TaskInstanceKey, tab?: string): string {
  return withParams(runPath(runId), { ...taskParams(taskId, mapIndex), tab });
}

export function useParams(): URLSearchParams {
  const search = useSearch();
  return useMemo(() => new URLSearchParams(search), [search]);
}

/** Gives the address of this view with some parameters changed. */
export function useHref(): (changes: Params) => string {
  const search = useSearch();
  return useCallback((changes) => location.pathname + queryOf(search, changes), [search]);
}

/** Changes the address without adding to the history, as filters do. */
export function setParams(changes: Params): void {
  navigate(location.pathname + queryOf(location.search, changes), { replace: true });
}

/** A parameter that must be one of `choices`, since anyone can type an address. */
export function useChoice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
  const value = useParams().get(name);
  return choices.find((choice) => choice === value);
}

export function useWholeNumber(name: string): number | undefined {
  const value = useParams().get(name) ?? "";
  return /^\d{1,9}$/.test(value) ? Number(value) : undefined;
}

/** One listener follows all links, so that a view can hold thousands of plain anchors. */
export function followLinks(): void {
  document.addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    const modified = event.metaKey || event.ctrlKey || event.shiftKey || event.altKey;
    if (!link || modified || event.defaultPrevented || link.target || link.hash || link.download) return;
    event.preventDefault();
    navigate(link.pathname + link.search, { replace: link.href === location.href });
  });
}
