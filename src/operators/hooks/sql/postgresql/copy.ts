import type { Readable, Writable } from "node:stream";
import { finished, pipeline } from "node:stream/promises";
import type pg from "pg";
import copyStreams from "pg-copy-streams";

/** Resolves once the server is ready for the next statement. */
function idle(client: pg.Client): Promise<unknown> {
  return client.query("");
}

/** If the source fails, the server is told so and keeps none of its rows. */
export async function copyIn(client: pg.Client, text: string, source: Readable): Promise<number> {
  const copy = client.query(copyStreams.from(text));
  await pipeline(source, copy);
  return copy.rowCount;
}

/** Leaves the destination open, because the statement can still fail after its last row. */
export async function copyOut(
  client: pg.Client,
  text: string,
  destination: Writable,
  cancel: () => Promise<void>,
): Promise<number> {
  const copy = client.query(copyStreams.to(text));
  let failure: unknown;
  copy.on("error", (error) => {
    failure ??= error;
    copy.destroy();
  });
  copy.pipe(destination, { end: false });
  const done = idle(client);
  await Promise.race([done, finished(destination, { readable: false })]).catch(async (error) => {
    failure ??= error;
    // The session is of no use until what the server has sent is read.
    if (!copy.destroyed) copy.unpipe(destination).resume();
    await cancel().catch(() => {});
    await done.catch(() => {});
  });
  // The last rows may still wait for a slow destination.
  if (!failure) await Promise.race([finished(copy), finished(destination, { readable: false })]);
  if (failure) throw failure;
  return copy.rowCount;
}
