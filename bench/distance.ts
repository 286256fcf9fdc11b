// PostgreSQL behind a delay, as a managed one is.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import pg from "pg";
import type { Postgres } from "../test/support/postgres.js";
import type { Contestant } from "./support/contestant.js";
import { median, timed } from "./support/figures.js";
import { score } from "./support/scorecard.js";
import { type BenchServer, launch, newDatabase } from "./support/server.js";
import { SIZES } from "./support/sizes.js";
import { sample } from "./support/trial.js";
import { enterService, race } from "./versus.js";

const DELAY_MS = 1;

async function startDelay(port: number): Promise<Server> {
  const forward = (from: Socket, to: Socket): void => {
    from.on("data", (bytes) => setTimeout(() => to.write(bytes), DELAY_MS));
    from.on("error", () => {}).on("close", () => setTimeout(() => to.destroy(), DELAY_MS));
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port, noDelay: true });
    forward(near, far);
    forward(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Timers are coarse, so the delay is measured. */
async function roundTripMs(url: string): Promise<number> {
  const client = new pg.Client(url);
  await client.connect();
  return median(await sample(200, () => timed(() => client.query("SELECT 1"))).finally(() => client.end()));
}

export function distance(postgres: Postgres): Promise<void> {
  return score(`PostgreSQL behind ${DELAY_MS} ms each way, hosted`, async (card) => {
    const { port } = new URL(postgres.url);
    const delay = await startDelay(Number(port));
    const delayed = (url: string): string => url.replace(`:${port}`, `:${(delay.address() as AddressInfo).port}`);
    const parts: (Contestant | BenchServer)[] = [];
    try {
      const services: Contestant[] = [];
      for (const databaseUrl of [await newDatabase(postgres), delayed(await newDatabase(postgres))]) {
        const server = await launch({ databaseUrl });
        parts.unshift(server);
        services.push(await enterService(server, true));
        parts.unshift(...services.slice(-1));
      }
      const [near, far] = await race(services);
      const added = (await roundTripMs(delayed(postgres.url))) - (await roundTripMs(postgres.url));
      const hop = median(near?.chain ?? []) / SIZES.chain;
      card.add("Added to a round trip", added, "ms");
      card.add("Round trips for each hop", far?.chain?.map((ms) => (ms / SIZES.chain - hop) / added) ?? [], "");
      card.addRatio("many, against loopback", far?.many ?? [], near?.many ?? [], 1.5);
    } finally {
      for (const part of parts) await part.stop();
      delay.close();
    }
  });
}
