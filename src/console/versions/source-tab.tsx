import { FileCode, Lock } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../data/live.js";
import { VersionFile } from "../generated/documents.js";
import type { DagDetailsFragment, VersionDetailsFragment } from "../generated/types.js";
import { setParams, useChoice } from "../lib/address.js";
import { Code } from "../ui/code.js";
import { Scroller } from "../ui/layout.js";
import { Empty, Loaded } from "../ui/placeholders.js";

function File({ dagId, number, path }: { dagId: string; number: number; path: string }): ReactNode {
  const query = useLive(VersionFile, { dagId, number, path }, []);
  return (
    <Loaded from={query}>
      {({ dag }) => {
        const { text, hiddenReason } = dag?.versions.nodes[0]?.file ?? {};
        return text == null ? (
          <Empty icon={Lock} title="This file is not shown">
            {hiddenReason}
          </Empty>
        ) : (
          <Scroller label="Source" className="prose">
            <Code text={text} file={path.split("/").at(-1)} />
          </Scroller>
        );
      }}
    </Loaded>
  );
}

export function SourceTab({ dag, version }: { dag: DagDetailsFragment; version: VersionDetailsFragment }): ReactNode {
  const paths = version.files.map(({ path }) => path);
  const path = useChoice("file", paths) ?? paths.find((each) => each === dag.file) ?? paths[0];
  if (!version.codeStored || !path) {
    return (
      <Empty icon={FileCode} title="Its code is not stored">
        The server keeps the code of DAGs from a dags folder or a deploy, for as long as something refers to it.
      </Empty>
    );
  }
  return (
    <>
      <div className="toolbar">
        <select
          aria-label="File"
          className="whole"
          value={path}
          onChange={({ target }) => setParams({ file: target.value })}
        >
          {paths.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </div>
      <File dagId={dag.id} number={version.number} path={path} />
    </>
  );
}
