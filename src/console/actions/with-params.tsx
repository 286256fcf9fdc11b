import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { SERVER_AWAY, useConnected } from "../data/connection.js";
import { useSession } from "../data/session.js";
import { DagParams } from "../generated/documents.js";
import type { DagParamsQuery } from "../generated/types.js";
import { closeDialog } from "../ui/dialog.js";
import { notifyFailure } from "../ui/toasts.js";

export type Runnable = NonNullable<DagParamsQuery["dag"]>;

/** Reads a DAG's params schema afresh, before a dialog builds its form from it. */
export function WithParams({ dagId, children }: { dagId: string; children(dag: Runnable): ReactNode }): ReactNode {
  const { client } = useSession();
  const connected = useConnected();
  const { data, error } = useQuery({
    queryKey: ["params", dagId],
    gcTime: 0,
    queryFn: async () => {
      const { dag } = await client.request(DagParams, { id: dagId });
      if (!dag || dag.removed) throw new Error(`${dagId} has been ${dag ? "removed" : "deleted"}.`);
      return dag;
    },
  });
  const problem = !data && (error ?? (!connected && SERVER_AWAY));
  useEffect(() => {
    if (!problem) return;
    notifyFailure(problem);
    closeDialog();
  }, [problem]);
  return data && children(data);
}
