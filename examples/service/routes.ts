import type { IncomingMessage, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import type { Client } from "dagwire-sdk";
import { quote, reindex, statement } from "./chores.js";
import { order } from "./orders.js";
import { isSigned, PaymentEvent } from "./webhook.js";

/** Answers one request. Dagwire checks each body against its DAG's params. */
export async function route(client: Client, secret: string, request: IncomingMessage, response: ServerResponse) {
  const [, resource, id = ""] = (request.url ?? "").split("/").map(decodeURIComponent);
  const raw = await text(request);
  const body = () => JSON.parse(raw);

  switch (`${request.method} ${resource}`) {
    case "PUT orders": {
      const { express, ...rest } = body();
      const params = { ...rest, orderId: id };
      const run = await client.runs.trigger(order, { params, idempotencyKey: id, priority: express ? 10 : 0 });
      return response.end(run.id);
    }
    case "POST payments": {
      if (!isSigned(raw, String(request.headers["x-signature"]), secret)) return response.writeHead(401).end();
      const { id: idempotencyKey, orderId: key, type, ...payload } = PaymentEvent.parse(body());
      await client.messages.send(order, type, { key, payload, idempotencyKey });
      return response.end();
    }
    case "GET packing": {
      for await (const { value } of client.outputs.follow({ runId: id, taskId: "pack" })) response.write(`${value}\n`);
      const { result, failedTask } = await client.runs.wait(id);
      return response.end(failedTask ? `${failedTask.taskId} failed: ${failedTask.error?.code}` : String(result));
    }
    case "PUT products":
      return response.end((await client.runs.trigger(reindex, { params: { ...body(), productId: id } })).id);
    case "PUT carts":
      return response.end((await client.runs.trigger(quote, { params: { ...body(), cartId: id } })).id);
    case "PUT statements": {
      const { timezone } = body();
      await client.schedules.set(statement, id, { schedule: "0 6 1 * *", timezone, params: { customer: id } });
      return response.end();
    }
    case "DELETE statements":
      await client.schedules.delete(statement, id);
      return response.end();
    default:
      return response.writeHead(404).end();
  }
}
