import type { UploadedCode } from "../../../sdk/contract/code.js";
import type { Definition } from "../../../sdk/contract/index.js";

/** A loaded dags folder, as `dagwire deploy` sends it. */
export interface Publication {
  name: string;
  definitions: Definition[];
  /** By digest. */
  codes: Record<string, UploadedCode>;
  /** The files that have nothing in them. */
  blank: string[];
}

export interface DeployChange {
  dagId: string;
  change: "ADDED" | "CHANGED" | "REMOVED";
  version: number;
  pinned: boolean;
}

export interface DeployOutcome {
  /** The digests of code that must be uploaded first. Unless this is empty, nothing was done. */
  lacking: string[];
  changes: DeployChange[];
}

export interface PrunableCode {
  /** Of versions that no run refers to, and that were replaced before the instant `before`. */
  versionKeys: number[];
  before: number;
  /** The digests of code that no version has. */
  orphans: string[];
}
