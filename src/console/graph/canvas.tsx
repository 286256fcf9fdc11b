import { Scan, ZoomIn, ZoomOut } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { IconButton } from "../ui/buttons.js";
import { Scroller } from "../ui/layout.js";
import type { Box, Layout, Wire } from "./layout.js";
import { MARGIN, overlaps, useViewport } from "./viewport.js";

/** Below this scale, nodes are drawn without their text. */
const TEXT_SCALE = 0.4;
const ZOOM_STEP = 1.3;

interface CanvasProps {
  label: string;
  layout: Layout;
  /** It is kept in view, and its edges stand out. */
  selectedId: string | null;
  /** What stands at the start of the toolbar, and among its buttons. */
  tools: ReactNode;
  actions?: ReactNode;
  drawNode(box: Box, tiny: boolean): ReactNode;
}

function pathOf(wires: Wire[]): string {
  return wires.map(({ path }) => path).join("");
}

/** The top of the first column, where a graph that does not fit opens. */
function startOf({ boxes }: Layout): Box | undefined {
  return boxes.filter(({ x }) => x === 0).sort((a, b) => a.y - b.y)[0];
}

/** Nodes and edges that pan and zoom. Only those in sight are drawn. */
export function Canvas({ label, layout, selectedId, tools, actions, drawNode }: CanvasProps): ReactNode {
  const [focusId, setFocusId] = useState(() => startOf(layout)?.item.id);
  if (selectedId && selectedId !== focusId) setFocusId(selectedId);
  const { scroller, scale, drawn, zoomBy, fit, ...handlers } = useViewport(
    layout,
    layout.boxes.find(({ item }) => item.id === focusId),
  );
  const boxes = useMemo(() => (drawn ? layout.boxes.filter((box) => overlaps(box, drawn)) : []), [layout, drawn]);
  const [plainWires, selectedWires] = useMemo(() => {
    const wires = drawn ? layout.wires.filter((wire) => overlaps(wire, drawn)) : [];
    return [pathOf(wires), pathOf(wires.filter(({ from, to }) => from === selectedId || to === selectedId))];
  }, [layout, drawn, selectedId]);

  return (
    <>
      <div className="toolbar">
        {tools}
        <div className="actions">
          {actions}
          <IconButton icon={ZoomOut} label="Zoom out" onClick={() => zoomBy(1 / ZOOM_STEP)} />
          <IconButton icon={ZoomIn} label="Zoom in" onClick={() => zoomBy(ZOOM_STEP)} />
          <IconButton icon={Scan} label="Fit the graph" onClick={fit} />
        </div>
      </div>
      <Scroller label={label} className="graph" ref={scroller} {...handlers}>
        <div style={{ width: layout.width * scale, height: layout.height * scale, padding: MARGIN }}>
          <div className="graph-plane" style={{ scale }}>
            <svg width={layout.width} height={layout.height} aria-hidden="true">
              <path d={plainWires} />
              <path d={selectedWires} className="selected" />
            </svg>
            {boxes.map((box) => drawNode(box, scale < TEXT_SCALE))}
          </div>
        </div>
      </Scroller>
    </>
  );
}
