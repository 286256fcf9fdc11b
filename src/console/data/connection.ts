import { useCallback, useSyncExternalStore } from "react";
import { useSession } from "./session.js";

export const SERVER_AWAY = "The server is out of reach, so nothing was done. Try again when it is back.";

export function useConnected(): boolean {
  const { client } = useSession();
  const subscribe = useCallback((listener: () => void) => client.onStatus(listener), [client]);
  return useSyncExternalStore(subscribe, () => client.status !== "disconnected");
}
