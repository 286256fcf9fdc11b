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
    replace({ problem: "Your token has expired or been revoked. Sign in with another." });
  });
  // The client retries by itself, and the topics say when to read again.
  const queries = new QueryClient({
    defaultOptions: { queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false, gcTime: 60_000 } },
  });
  return { client, queries, topics: new Topics(client), viewer };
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

export function tokenInLink(link: string): string | null {
  return new URLSearchParams(link.split("#")[1]).get("token");
}

/** Signs in with the link's token, which leaves the address bar and the history first, or with the saved one. */
export function restoreSession(): void {
  const takeFromAddress = (): string | null => {
    const token = tokenInLink(location.hash);
    if (token !== null) history.replaceState(null, "", location.pathname + location.search);
    return token;
  };
  const start = (token: string | null): void => void (token && signIn(token));
  start(takeFromAddress() ?? localStorage.getItem(TOKEN_KEY));
  addEventListener("hashchange", () => start(takeFromAddress()));
  signOuts.onmessage = () => replace({});
}

export function useSession(): Session {
  return use(SessionContext) as Session;
}

/** Whether the token may use a mutation, such as `runTrigger`. */
export function useCan(mutation: string): boolean {
  return useSession().viewer.operations.includes(`Mutation.${mutation}`);
}
