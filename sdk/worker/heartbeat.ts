import { Heartbeat as ConnectionHeartbeat, type Watched } from "../connection/heartbeat.js";
import type { Clock } from "../contract/clock.js";

/** A connection that answers none of this many pings is replaced. */
const SILENT_PINGS = 4;

/** A worker pings at every beat, since its pings also renew its lease. */
export class Heartbeat extends ConnectionHeartbeat {
  constructor(clock: Clock, patiencePings: number, connection: Watched) {
    super(clock, { silentBeats: SILENT_PINGS, awaitedBeats: patiencePings }, connection);
  }
}
