import { createHmac, timingSafeEqual } from "node:crypto";
import { z } from "zod";

const about = { id: z.string(), orderId: z.string() };

export const PaymentEvent = z.discriminatedUnion("type", [
  z.object({ ...about, type: z.literal("paid"), cents: z.int() }),
  z.object({ ...about, type: z.literal("declined"), reason: z.string() }),
]);

/** The payment provider signs the body's exact text. A replay does no harm, since an event's id counts only once. */
export function isSigned(body: string, signature: string, secret: string): boolean {
  const expected = createHmac("sha256", secret).update(body).digest();
  const given = Buffer.from(signature, "hex");
  return given.length === expected.length && timingSafeEqual(given, expected);
}
