import { type Outcome, Resource } from "../api.js";
import * as documents from "../generated/documents.js";
import type * as types from "../generated/types.js";
import type { CallOptions } from "../transport/options.js";

export type DeployResult = Outcome<types.PublishDeployMutation>;

/** What `dagwire deploy` calls once it has loaded a folder. */
export class DeploysResource extends Resource {
  /** Does nothing while the result's `lacking` names code that must be uploaded first. */
  publish(input: types.DeployPublishInput, options?: CallOptions): Promise<DeployResult> {
    return this.api.mutate(documents.PublishDeploy, { input }, options, "idempotent");
  }

  /** Gives the hash of each piece. */
  async upload(pieces: types.CodePieceInput[], options?: CallOptions): Promise<string[]> {
    return (await this.api.mutate(documents.UploadCode, { pieces }, options, "idempotent")).hashes;
  }
}
