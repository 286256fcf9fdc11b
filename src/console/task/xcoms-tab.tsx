import { Braces } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { TaskXComs, XComValue } from "../generated/documents.js";
import type { TaskInstanceKey } from "../generated/types.js";
import { formatNumber } from "../lib/format.js";
import { Json } from "../ui/code.js";
import { Scroller } from "../ui/layout.js";
import { Empty, Loaded } from "../ui/placeholders.js";
import { Value } from "../ui/value.js";

function WholeValue({ task, name }: { task: TaskInstanceKey; name: string }): ReactNode {
  const query = useLive(XComValue, { task, key: name }, []);
  return <Loaded from={query}>{({ taskInstance }) => <Json value={taskInstance?.xcoms.nodes[0]?.value} />}</Loaded>;
}

export function XComsTab({ task }: { task: TaskInstanceKey }): ReactNode {
  const query = useLive(TaskXComs, { task }, ["XCOM", "TASK_INSTANCE"]);
  return (
    <Loaded from={query}>
      {({ taskInstance }) => {
        const { nodes = [], totalCount = 0 } = taskInstance?.xcoms ?? {};
        if (nodes.length === 0)
          return (
            <Empty icon={Braces} title="No XComs">
              What the task returns or pushes appears here.
            </Empty>
          );
        return (
          <Scroller label="XComs" className="prose">
            {nodes.map(({ key, createdAt, ...value }) => (
              <div key={`${key} ${createdAt}`}>
                <h3>{key}</h3>
                <Value {...value}>
                  <WholeValue task={task} name={key} />
                </Value>
              </div>
            ))}
            {totalCount > nodes.length && (
              <p className="muted">
                The first {nodes.length} of {formatNumber(totalCount)}. <a href="/browse/xcoms">Browse all XComs</a>
              </p>
            )}
          </Scroller>
        );
      }}
    </Loaded>
  );
}
