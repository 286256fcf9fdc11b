import { WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { useConnected } from "../data/connection.js";

export function ConnectionNotice(): ReactNode {
  if (useConnected()) return null;
  return (
    <p className="disconnected" role="alert">
      <WifiOff />
      Disconnected from the server. What you see may be out of date. Reconnecting…
    </p>
  );
}
