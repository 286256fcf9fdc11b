// A small shop that hosts its own DAGs. It reads DAGWIRE_URL, DAGWIRE_TOKEN, WEBHOOK_SECRET, BUILD and PORT.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createClient, startWorker } from "dagwire-sdk";
import { quote, reindex, statement } from "./chores.js";
import { order } from "./orders.js";
import { route } from "./routes.js";

const { WEBHOOK_SECRET, BUILD, PORT = 3000 } = process.env;
if (!WEBHOOK_SECRET) throw new Error("Set WEBHOOK_SECRET to the secret that signs the payment provider's events.");

const worker = await startWorker({ dags: [order, reindex, quote, statement], build: BUILD });
const client = createClient();

const server = createServer((request, response) => {
  route(client, WEBHOOK_SECRET, request, response).catch((error) => {
    // A provider sends its event again after a 503.
    if (!response.headersSent)
      response.writeHead(error.code === "UNAVAILABLE" ? 503 : 400, { "content-type": "text/plain" });
    response.end(error.message);
  });
});
server.listen(Number(PORT), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});

// In a rolling deploy, the old build finishes the tasks that it has begun. Orders that wait lose nothing.
process.once("SIGTERM", async () => {
  server.close();
  await worker.stop();
  await client.close();
});
