// Each value has a query of its own, since it may be large and the run's other fields change all the time.
import type { ReactNode } from "react";
import { TriggerAction } from "../actions/trigger.js";
import { useLive } from "../data/live.js";
import { RunAssetEvents, RunParams, RunResult } from "../generated/documents.js";
import type { RunDataQuery, RunOverviewFragment } from "../generated/types.js";
import { Json } from "../ui/code.js";
import { Loaded } from "../ui/placeholders.js";
import { MaskedNote, Value } from "../ui/value.js";

function Params({ id }: { id: string }): ReactNode {
  return (
    <Loaded from={useLive(RunParams, { id }, [])}>
      {({ run }) => (
        <>
          <Json value={run?.params} />
          {/* A new run would get *** in place of the secret. */}
          {run && !run.paramsMasked && <TriggerAction dag={run.dag} params={run.params} />}
        </>
      )}
    </Loaded>
  );
}

function Result({ id }: { id: string }): ReactNode {
  return <Loaded from={useLive(RunResult, { id }, [])}>{({ run }) => <Json value={run?.result} />}</Loaded>;
}

function AssetEvents({ id }: { id: string }): ReactNode {
  return <Loaded from={useLive(RunAssetEvents, { id }, [])}>{({ run }) => <Json value={run?.assetEvents} />}</Loaded>;
}

interface RunValuesProps {
  run: RunOverviewFragment;
  data: NonNullable<RunDataQuery["run"]>;
}

export function RunValues({ run: { id, type, state, endedAt }, data }: RunValuesProps): ReactNode {
  // A run that was repaired or run again may have other values, so they are read afresh whenever it ends.
  return (
    <div key={endedAt}>
      <h2>Params</h2>
      <Value size={data.paramsSize} masked={data.paramsMasked}>
        <Params id={id} />
      </Value>
      <h2>Result</h2>
      {data.resultSize ? (
        <Value size={data.resultSize} masked={data.resultMasked}>
          <Result id={id} />
        </Value>
      ) : (
        <p className="muted">
          {state === "SUCCESS" ? "This DAG returns nothing." : "A run has a result once it succeeds."}
        </p>
      )}
      {type === "ASSET" && (
        <>
          <h2>Asset events</h2>
          {data.assetEventsMasked && <MaskedNote />}
          <AssetEvents id={id} />
        </>
      )}
    </div>
  );
}
