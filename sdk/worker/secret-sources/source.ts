import type { ConnectionInput } from "../../contract/connection-formats.js";

/** A place outside Dagwire where a worker looks for secrets. It rejects if it cannot tell, so that no other value is used. */
export interface SecretSource {
  /** For messages. */
  name: string;
  connection(id: string): Promise<ConnectionInput | undefined>;
  variable(key: string): Promise<string | undefined>;
}
