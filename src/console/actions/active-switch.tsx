import { type ReactNode, useState } from "react";
import { type Mutate, useMutate } from "../data/mutate.js";
import { useCan, useSession } from "../data/session.js";
import { notifyFailure } from "../ui/toasts.js";

interface ActiveSwitchProps {
  name: string;
  paused: boolean;
  /** The mutation that the token must be able to use. */
  needs: string;
  pause(mutate: Mutate): Promise<unknown>;
  unpause(mutate: Mutate): Promise<unknown>;
}

export function ActiveSwitch({ name, paused, needs, pause, unpause }: ActiveSwitchProps): ReactNode {
  const mutate = useMutate();
  const { queries } = useSession();
  // The switch moves at once, and follows the server again when the view has been read afresh.
  const [wanted, setWanted] = useState<boolean>();

  const shown = wanted ?? paused;

  const flip = (): void => {
    setWanted(!shown);
    void (shown ? unpause : pause)(mutate)
      .then(() => queries.refetchQueries({ type: "active" }, { cancelRefetch: false }), notifyFailure)
      // Views get their data in a later task.
      .then(() => setTimeout(() => setWanted(undefined)));
  };
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={!shown}
      aria-label={`${name} is active`}
      title={shown ? "Paused" : "Active"}
      disabled={!useCan(needs)}
      onClick={flip}
    />
  );
}
