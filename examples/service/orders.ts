import { dag, FailTask } from "dagwire-sdk";
import { z } from "zod";

const Reservation = z.object({ reservationId: z.string() });

export const order = dag(
  "order",
  { params: z.object({ orderId: z.string(), customer: z.string(), items: z.array(z.string()).min(1) }) },
  (d) => {
    const stock = d.task("reserve", {
      // With a schema for each value that is read later, a waiting order can move to a new build by itself.
      output: Reservation,
      run: (_, { params }) => ({ reservationId: `stock-${params.orderId}` }),
      undo: ({ reservationId }) => console.log(`Released ${reservationId}`),
    });

    // The webhook may come before the order gets here, or a day later. Waiting costs nothing.
    const payment = d.receive("payment", {
      after: stock,
      key: "orderId",
      messages: { paid: z.object({ cents: z.int() }), declined: z.object({ reason: z.string() }) },
      timeout: "1d",
    });

    const pickUp = d.task("confirm", {
      inputs: { payment },
      output: z.iso.datetime(),
      run: ({ payment }) => {
        if (payment.name === "paid") return new Date(Date.now() + 500).toISOString(); // stands for the next pick-up
        throw Object.assign(new FailTask(payment.payload.reason), { code: "PAYMENT_DECLINED" });
      },
    });

    return d.task("pack", {
      after: d.wait("pick_up", { until: pickUp }),
      inputs: { stock },
      // One customer's flood of orders holds up nobody else.
      rateLimit: { limit: 10, period: "1s", per: "customer" },
      run: ({ stock }, { params, emit }) => {
        for (const item of params.items) emit(`Packed ${item}`);
        return `Shipped ${stock.reservationId}`;
      },
    });
  },
);
