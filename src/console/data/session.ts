import { QueryClient } from "@tanstack/react-query";
import { createContext, use } from "react";
import { type Client, createClient, DagwireError } from "../../../sdk/client/index.js";
import { Viewer } from "../generated/documents.js";
import type { ViewerQuery } from "../generated/types.js";
import { messageOf } from "../lib/format.js";
import { Store } from "../lib/store.js";
import { Topics } from "./topics.js";

const TOKEN_KEY = "dagwire.token";
/** Signing out in one tab signs out in all, whatever tokens they have. */
const signOuts = new BroadcastChannel("dagwire.signOut");

/** All that belongs to one token. Nothing read with it outlives it. */
export interface Session {
  token: string;
  client: Client;
  queries: QueryClient;
  topics: Topics;
  viewer: ViewerQuery["viewer"];
}

export interface Access {
  session?: Session;
  checking?: boolean;
  /** Why the last token does not work. */
  problem?: string;
}

export const access = new Store<Access>({});
export const SessionContext = createContext<Session | undefined>(undefined);

function replace(next: Access): void {
  const { session } = access.get();
  access.set(next);
  session?.topics.close();
  void session?.client.close();
}

export function signOut(): void {
  const token = access.get().session?.token;
  // Ends a sign-in on the server too. If that fails, it is at least gone from here.
  fetch("/auth/logout", { method: "POST", headers: { authorization: `Bearer ${token}` }, keepalive: true }).catch(
    () => {},
  );
  localStorage.removeItem(TOKEN_KEY);
  signOuts.postMessage(null);
  replace({});
}

/** Another tab may have saved a token of its own. */
function forget(token: string): void {
  if (localStorage.getItem(TOKEN_KEY) === token) localStorage.removeItem(TOKEN_KEY);
}

function open(client: Client, token: string, viewer: Session["viewer"]): Session {
  client.onStatus((_, error) => {
    if (error?.code !== "UNAUTHENTICATED") return;
    forget(token);
    const ended = viewer.subject
      ? "Your sign-in has ended. Sign in again."
      : "Your token has expired or been revoked. Sign in with another.";
    replace({ problem: ended });
  });
  // The client retries by itself, and the topics say when to read again.
  const queries = new QueryClient({
    defaultOptions: { queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false, gcTime: 60_000 } },
  });
  return { token, client, queries, topics: new Topics(client), viewer };
}

export async function signIn(token: string): Promise<void> {
  replace({ checking: true });
  // A reload must not lose a link's token, but a bad link must not replace a token that works.
  if (localStorage.getItem(TOKEN_KEY) === null) localStorage.setItem(TOKEN_KEY, token);
  const client = createClient({ url: location.origin, token });
  try {
    const { viewer } = await client.request(Viewer);
    if (!viewer.operations.includes("Query.dags")) {
      throw new Error("This token is for a worker or for one run. The console needs the role Viewer or above.");
    }
    localStorage.setItem(TOKEN_KEY, token);
    replace({ session: open(client, token, viewer) });
  } catch (error) {
    void client.close();
    const code = error instanceof DagwireError ? error.code : undefined;
    const refused = code === "UNAUTHENTICATED";
    const mayWorkLater = code === "UNAVAILABLE" || code === "RATE_LIMITED";
    if (!mayWorkLater) forget(token);
    replace({
      problem: refused ? "The server refused this token: it is wrong, expired or revoked." : messageOf(error),
    });
  }
}

/** Single sign-on comes back with a code that works once. */
async function redeem(code: string): Promise<void> {
  replace({ checking: true });
  try {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ code }) };
    const { token, errors } = await (await fetch("/auth/token", request)).json();
    if (token) await signIn(token);
    else replace({ problem: errors[0].message });
  } catch (error) {
    replace({ problem: messageOf(error) });
  }
}

export function tokenInLink(link: string): string | null {
  return new URLSearchParams(link.split("#")[1]).get("token");
}

/** Signs in with the link's token or code, which leaves the address bar and the history first, or with the saved one. */
export function restoreSession(): void {
  const start = (saved: string | null): void => {
    const [token, code] = [tokenInLink(location.hash), new URLSearchParams(location.hash.slice(1)).get("code")];
    if ((token ?? code) !== null) history.replaceState(null, "", location.pathname + location.search);
    const chosen = token ?? saved;
    if (code) void redeem(code);
    else if (chosen) void signIn(chosen);
  };
  start(localStorage.getItem(TOKEN_KEY));
  addEventListener("hashchange", () => start(null));
  signOuts.onmessage = () => replace({});
}

export function useSession(): Session {
  return use(SessionContext) as Session;
}

/** The DAG that a page or a row is about. A person can have a higher role on some DAGs than on others. */
export const DagScope = createContext<string | undefined>(undefined);

/** Whether the token may use a mutation, such as `runTrigger`, on the DAG in scope or, without one, on any. */
export function useCan(mutation: string): boolean {
  const dagId = use(DagScope);
  return useSession().viewer.grants.some(
    ({ dagIds, operations }) =>
      operations.includes(`Mutation.${mutation}`) && (!dagId || !dagIds || dagIds.includes(dagId)),
  );
}

/** Whether there may be DAGs that the token does not see, so that what it finds nothing of may still have happened. */
export function useIsLimited(): boolean {
  return useSession().viewer.dagIds !== null;
}
