import { EyeOff } from "lucide-react";
import { type ReactNode, useState } from "react";
import { countOf } from "../lib/format.js";
import { Button } from "./buttons.js";
import { Code } from "./code.js";
import { Clipped } from "./text.js";

/** A larger value is read only when the user asks for it. */
const EAGER_SIZE = 20_000;
const MASKED = "It holds a secret, shown here as ***. Tasks get the real value.";

interface ValueProps {
  /** In characters. */
  size: number;
  masked: boolean;
  preview?: string;
  /** Reads and shows the whole value. */
  children: ReactNode;
}

export function MaskedNote(): ReactNode {
  return (
    <small className="row masked">
      <EyeOff />
      Masked. {MASKED}
    </small>
  );
}

/** A user's value, which may be large or hold a secret. */
export function Value({ size, masked, preview, children }: ValueProps): ReactNode {
  const [wanted, setWanted] = useState(false);
  return (
    <>
      {masked && <MaskedNote />}
      {wanted || size <= EAGER_SIZE ? (
        children
      ) : (
        <>
          {preview && <Code text={`${preview}…`} />}
          <Button onClick={() => setWanted(true)}>Load all {countOf(size, "character")}</Button>
        </>
      )}
    </>
  );
}

/** The start of a value, for a table's cell. */
export function ValuePreview({ preview, masked }: { preview: string | null; masked: boolean }): ReactNode {
  return (
    <span className="row">
      {masked && (
        <span className="tag" title={MASKED}>
          masked
        </span>
      )}
      <Clipped code text={preview} />
    </span>
  );
}
